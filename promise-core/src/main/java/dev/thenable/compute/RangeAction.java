package dev.thenable.compute;

/**
 * Works in place on one part of a range, for {@link dev.thenable.promise.Promise#compute(int, int, RangeAction)}. It is
 * called on several workers at once, with parts that do not overlap, so each may write its own part of an array without
 * a lock.
 *
 * <pre>{@code
 * Promise<Void> done = Promise.compute(0, samples.length, (from, to) -> {
 *     for (int i = from; i < to; i++) {
 *         samples[i] = Math.sqrt(samples[i]);
 *     }
 * });
 * }</pre>
 */
@FunctionalInterface
public interface RangeAction {
    /**
     * Handles the ints from {@code from} up to, but not including, {@code to}. The two are equal if the whole range is
     * empty.
     *
     * @throws Exception anything, which rejects the computation. No further part starts then.
     */
    void run(int from, int to) throws Exception;
}
