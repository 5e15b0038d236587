package dev.thenable.compute;

import static dev.thenable.loop.internal.support.Arguments.positive;
import static dev.thenable.loop.internal.support.Arguments.required;

import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** The problem behind {@link Problem#range}. */
final class Range<T extends @Nullable Object> implements Problem<T> {
    private final int from;
    private final int to;
    private final int threshold;
    private final RangeSolver<T> leaf;
    private final BinaryOperator<T> combine;

    private Range(int from, int to, int threshold, RangeSolver<T> leaf, BinaryOperator<T> combine) {
        this.from = from;
        this.to = to;
        this.threshold = threshold;
        this.leaf = leaf;
        this.combine = combine;
    }

    static <T extends @Nullable Object> Range<T> of(
            int from, int to, int threshold, RangeSolver<T> leaf, BinaryOperator<T> combine) {
        if (from > to) {
            throw new IllegalArgumentException(
                    "from (" + from + ") is above to (" + to + "). Pass the lower bound first.");
        }
        return new Range<>(
                from, to, positive(threshold, "threshold"), required(leaf, "leaf"), required(combine, "combine"));
    }

    @Override
    public List<Range<T>> split() {
        long size = (long) to - from;
        if (size <= threshold) {
            return List.of();
        }
        int middle = (int) (from + size / 2);
        return List.of(
                new Range<>(from, middle, threshold, leaf, combine), new Range<>(middle, to, threshold, leaf, combine));
    }

    @Override
    public T solve() throws Exception {
        return leaf.solve(from, to);
    }

    @Override
    public T combine(List<T> parts) {
        return combine.apply(parts.get(0), parts.get(1));
    }
}
