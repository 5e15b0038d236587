package dev.thenable.promise;

import io.vavr.CheckedRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Code that returns a value and may throw anything. It extends {@link CheckedRunnable} so that a method reference
 * such as {@code statement::executeQuery} picks the overload that keeps its value.
 *
 * @param <T> the value
 */
@FunctionalInterface
@SuppressWarnings("exports") // users need not read JSpecify
public interface Work<T extends @Nullable Object> extends CheckedRunnable {
    /** {@return the result of the work} */
    T call() throws Throwable;

    @Override
    default void run() throws Throwable {
        call();
    }
}
