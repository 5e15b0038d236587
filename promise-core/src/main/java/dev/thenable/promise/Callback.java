package dev.thenable.promise;

import org.jspecify.annotations.Nullable;

/**
 * Takes the outcome of a promise from {@link Promise#onSettled}, which says on which thread.
 *
 * <pre>{@code
 * loadUser(7).onSettled((user, error) -> System.out.println(error == null ? user.name() : "failed: " + error));
 * }</pre>
 *
 * @param <T> the type of the value
 */
@FunctionalInterface
@SuppressWarnings("exports") // users need not read JSpecify
public interface Callback<T extends @Nullable Object> {
    /**
     * Called once, when the promise has settled. Test the error to tell success from failure, since a value may be
     * null.
     *
     * @param value the value, or null if there is an error
     * @param error null if the promise was fulfilled, and a {@code CancellationException} if it was cancelled
     * @throws Throwable anything, which goes to the loop's error handler
     */
    void accept(@Nullable T value, @Nullable Throwable error) throws Throwable;
}
