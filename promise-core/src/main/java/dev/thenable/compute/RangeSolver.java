package dev.thenable.compute;

import org.jspecify.annotations.Nullable;

/**
 * Finds the answer for one part of a range.
 *
 * @param <T> the answer
 */
@FunctionalInterface
@SuppressWarnings("exports") // users need not read JSpecify
public interface RangeSolver<T extends @Nullable Object> {
    /** {@return the answer for the ints from {@code from} up to, but not including, {@code to}} */
    T solve(int from, int to) throws Exception;
}
