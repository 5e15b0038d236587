package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import org.jspecify.annotations.Nullable;

/**
 * A source or an operator. Stages never wait: they tell the {@link Read} what to wait for. So an item that is ready
 * passes through all of them by plain calls, with no promise between one and the next.
 *
 * <p>Only the pipeline's current read polls a stage, and nobody does after its end, a failure or its release.
 */
interface Stage {
    /** The stream is over. */
    Signal END = new Signal(null);

    /** No item yet; poll again. Looping is left to the read, which knows when to give others a turn. */
    Signal AGAIN = new Signal(null);

    /** Anything but an item. With a promise: poll again once that is fulfilled, and fail if it is rejected. */
    final class Signal {
        final @Nullable Promise<?> until;

        Signal(@Nullable Promise<?> until) {
            this.until = until;
        }
    }

    /** An item, which may be null, or a {@link Signal}. Polling again too early does no harm. */
    @Nullable
    Object poll() throws Throwable;

    /** Frees this stage and those before it. Called once. */
    Promise<?> release() throws Throwable;

    /** Like {@link #release}, with a throw turned into a rejection. */
    default Promise<?> tryRelease() {
        try {
            return release();
        } catch (Throwable error) {
            return Promise.reject(error);
        }
    }

    /** Gives an item its type back, which {@link AsyncStream} vouches for. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
    static <T extends @Nullable Object> T item(@Nullable Object polled) {
        return (T) polled;
    }

    /** Withdraws from unwanted work (C2). Is fulfilled once whatever that stopped has returned (C4). */
    static Promise<?> abandon(Promise<?> work) {
        Resolver<Boolean> ended = Promise.resolver();
        Promise<?> watching = work.andFinally(() -> ended.resolve(true));
        watching.onSettled((value, error) -> {});
        if (work.state() == Promise.State.PENDING) {
            watching.cancel();
        }
        return ended.promise();
    }
}
