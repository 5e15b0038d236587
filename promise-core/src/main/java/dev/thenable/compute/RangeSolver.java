package dev.thenable.compute;

import org.jspecify.annotations.Nullable;

/**
 * Finds the answer for one part of a range, for {@link dev.thenable.promise.Promise#compute(int, int, RangeSolver,
 * java.util.function.BinaryOperator) Promise.compute} or {@link Problem#range}. It is called on several workers at
 * once, with parts that do not overlap.
 *
 * <pre>{@code
 * RangeSolver<Double> partSum = (from, to) -> Arrays.stream(samples, from, to).sum();
 * Promise<Double> sum = Promise.compute(0, samples.length, partSum, Double::sum);
 * }</pre>
 *
 * @param <T> the type of the answer
 */
@FunctionalInterface
@SuppressWarnings("exports") // users need not read JSpecify
public interface RangeSolver<T extends @Nullable Object> {
    /**
     * {@return the answer for the ints from {@code from} up to, but not including, {@code to}} The two are equal if the
     * whole range is empty.
     *
     * @throws Exception anything, which rejects the computation. No further part starts then.
     */
    T solve(int from, int to) throws Exception;
}
