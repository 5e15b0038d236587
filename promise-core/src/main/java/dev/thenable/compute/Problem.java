package dev.thenable.compute;

import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Work that can be divided and conquered, by {@code Promise.compute}.
 *
 * @param <T> the answer
 */
@SuppressWarnings("exports") // users need not read JSpecify
public interface Problem<T extends @Nullable Object> {
    /** {@return any number of smaller problems, or none if this one is small enough to solve} */
    List<? extends Problem<T>> split() throws Exception;

    /** {@return the answer to a problem that did not split} */
    T solve() throws Exception;

    /** {@return this problem's answer, made from the answers to its parts, which are in the order of the split} */
    T combine(List<T> parts) throws Exception;

    /**
     * A range of ints that is halved until no part is larger than the threshold. An empty range is one leaf (P2).
     *
     * @param to exclusive
     * @throws IllegalArgumentException if {@code from > to}, or the threshold is below 1
     */
    static <T extends @Nullable Object> Problem<T> range(
            int from, int to, int threshold, RangeSolver<T> leaf, BinaryOperator<T> combine) {
        return Range.of(from, to, threshold, leaf, combine);
    }
}
