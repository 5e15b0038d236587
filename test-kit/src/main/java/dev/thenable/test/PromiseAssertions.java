package dev.thenable.test;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Assertions on how a promise settles.
 *
 * <pre>{@code
 * assertEquals(12, assertFulfils(Promise.blocking(() -> Integer.parseInt("12"))));
 * var error = assertRejects(NumberFormatException.class, Promise.blocking(() -> Integer.parseInt("twelve")));
 * }</pre>
 *
 * <p>They wait as {@code await} does: they suspend a test of {@link ThenableExtension} or another body with a thread,
 * and block a thread that is on no loop. They never move a {@link TestLoop}'s clock, and have no time limit but the
 * extension's. If the waiting body is cancelled they throw {@link CancellationException}, and if the waiting thread is
 * interrupted they fail and leave its flag set.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class PromiseAssertions {
    private PromiseAssertions() {}

    /**
     * Waits for the promise, and returns its value.
     *
     * @throws AssertionError if it rejects or is cancelled, with its error as the cause. If that error is itself an
     *     {@code AssertionError}, as from an assertion in a handler, it is thrown as it is.
     * @throws IllegalStateException in a plain handler, a task or a threadless body
     */
    public static <T extends @Nullable Object> T assertFulfils(Promise<T> promise) {
        Throwable error = errorOf(promise);
        if (error != null) {
            throw failure("Expected the promise to fulfil", error);
        }
        return promise.resultNow();
    }

    /**
     * Waits for the promise, and returns its error, which then counts as handled.
     *
     * @param type the class of the error, or a superclass. A cancelled promise has a {@link CancellationException}.
     * @throws AssertionError if it fulfils, or rejects with another error, which is then the cause. An
     *     {@code AssertionError} from a handler is thrown as it is, unless the type asks for one by name.
     * @throws IllegalStateException in a plain handler, a task or a threadless body
     */
    public static <E extends Throwable> E assertRejects(Class<E> type, Promise<?> promise) {
        String expected =
                "Expected the promise to reject with " + required(type, "type").getName();
        Throwable error = errorOf(promise);
        if (error == null) {
            throw new AssertionError(expected + ", but it fulfilled with " + promise.resultNow());
        }
        boolean wouldHideAssertion = error instanceof AssertionError && !AssertionError.class.isAssignableFrom(type);
        if (!type.isInstance(error) || wouldHideAssertion) {
            throw failure(expected, error);
        }
        return type.cast(error);
    }

    /** Tells the promise's error from one of the wait itself, which must never pass for a rejection. */
    private static @Nullable Throwable errorOf(Promise<?> promise) {
        required(promise, "promise");
        try {
            Async.await(promise);
            return null;
        } catch (Throwable thrown) {
            if (thrown instanceof CancellationException cancellation && Async.isCancelled()) {
                throw cancellation;
            }
            if (hasError(promise) && promise.exceptionNow() == thrown) {
                return thrown;
            }
            if (thrown instanceof RuntimeException refusal) {
                throw refusal;
            }
            if (thrown instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new AssertionError("The wait for the promise was cut short by " + thrown, thrown);
        }
    }

    private static boolean hasError(Promise<?> promise) {
        Promise.State state = promise.state();
        return state == Promise.State.REJECTED || state == Promise.State.CANCELLED;
    }

    private static AssertionError failure(String expected, Throwable error) {
        return error instanceof AssertionError assertion
                ? assertion
                : new AssertionError(expected + ", but it rejected with " + error, error);
    }
}
