package dev.thenable.promise;

import org.jspecify.annotations.Nullable;

/**
 * Takes the outcome of a promise.
 *
 * @param <T> the value
 */
@FunctionalInterface
@SuppressWarnings("exports") // users need not read JSpecify
public interface Callback<T extends @Nullable Object> {
    /** Called once: with the value and a null error, or with a null value and the error. */
    void accept(@Nullable T value, @Nullable Throwable error) throws Throwable;
}
