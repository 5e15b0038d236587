package dev.thenable.promise;

import io.vavr.CheckedRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Code that returns a value and may throw anything: a body for {@link Async#async(Work)}, or work for
 * {@link Promise#blocking(Work)} and {@link Promise#compute(Work)}. The method that takes it says which thread runs it.
 *
 * <pre>{@code
 * Work<String> read = () -> Files.readString(Path.of("notes.txt"));
 * Promise<String> notes = Promise.blocking(read);
 * }</pre>
 *
 * <p>It extends {@link CheckedRunnable} so that a method reference such as {@code statement::executeQuery} picks the
 * overload that keeps its value.
 *
 * @param <T> the type of the value
 */
@FunctionalInterface
@SuppressWarnings("exports") // users need not read JSpecify
public interface Work<T extends @Nullable Object> extends CheckedRunnable {
    /**
     * Does the work.
     *
     * @return the value of its promise, which may be null
     * @throws Throwable anything, which rejects its promise
     */
    T call() throws Throwable;

    /** Calls {@link #call}, and drops the value. */
    @Override
    default void run() throws Throwable {
        call();
    }
}
