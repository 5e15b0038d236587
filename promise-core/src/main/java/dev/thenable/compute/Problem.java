package dev.thenable.compute;

import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Work that can be divided and conquered. {@link dev.thenable.promise.Promise#compute(Problem)} solves it on all cores,
 * and {@link dev.thenable.promise.Promise#scatter} on another engine.
 *
 * <pre>{@code
 * record DiskUsage(Path path) implements Problem<Long> {
 *     public List<DiskUsage> split() throws IOException {
 *         if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
 *             return List.of();
 *         }
 *         try (Stream<Path> entries = Files.list(path)) {
 *             return entries.map(DiskUsage::new).toList();
 *         }
 *     }
 *
 *     public Long solve() throws IOException {
 *         return Files.size(path);
 *     }
 *
 *     public Long combine(List<Long> sizes) {
 *         return sizes.stream().mapToLong(Long::longValue).sum();
 *     }
 * }
 * Promise<Long> bytes = Promise.compute(new DiskUsage(Path.of("src")));
 * }</pre>
 *
 * <p>Each problem is asked to {@link #split} once. One without parts is a <i>leaf</i>, and is solved; any other
 * combines the answers of its parts. {@code compute} makes these calls on the workers of a fork/join pool, for
 * different problems at the same time. After the first exception, or a cancel, no further leaf starts. Running ones are
 * not interrupted, and can ask {@link dev.thenable.promise.Async#isCancelled}.
 *
 * @param <T> the type of the answer, which may be null
 */
@SuppressWarnings("exports") // users need not read JSpecify
public interface Problem<T extends @Nullable Object> {
    /**
     * {@return any number of smaller problems, or an empty list if this one is small enough to solve} A null list or
     * part rejects the computation with {@link NullPointerException}.
     *
     * @throws Exception anything, which rejects the computation
     */
    List<? extends Problem<T>> split() throws Exception;

    /**
     * {@return the answer to a problem that did not split}
     *
     * @throws Exception anything, which rejects the computation
     */
    T solve() throws Exception;

    /**
     * {@return this problem's answer, made from the answers to its parts}
     *
     * @param parts the answers in the order of {@link #split}, whichever finished first, as an unmodifiable list
     * @throws Exception anything, which rejects the computation
     */
    T combine(List<T> parts) throws Exception;

    /**
     * Describes a range of ints that is halved until no part is larger than the threshold. An empty range is one leaf.
     * Nothing runs until the problem is passed to {@code Promise.compute} or {@code Promise.scatter}.
     *
     * <pre>{@code
     * Promise<Double> sum = Promise.compute(Problem.range(
     *         0, samples.length, 10_000, (from, to) -> Arrays.stream(samples, from, to).sum(), Double::sum));
     * }</pre>
     *
     * @param from the first int
     * @param to the end, exclusive
     * @param threshold the most ints in a leaf
     * @param leaf gives the answer for one part
     * @param combine joins the answers of two neighbouring parts, the lower one first
     * @return the problem, which can be solved any number of times
     * @throws IllegalArgumentException if {@code from > to}, or the threshold is below 1
     * @throws NullPointerException if a function is null
     */
    static <T extends @Nullable Object> Problem<T> range(
            int from, int to, int threshold, RangeSolver<T> leaf, BinaryOperator<T> combine) {
        return Range.of(from, to, threshold, leaf, combine);
    }
}
