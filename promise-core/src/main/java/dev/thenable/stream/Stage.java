package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.operator.Finally;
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

    /**
     * Anything but an item. With a promise: there is nothing new until that has settled. Its outcome says nothing, since
     * a failure must take its place behind the items (S1): the next poll throws it.
     */
    final class Signal {
        final @Nullable Promise<?> until;

        Signal(@Nullable Promise<?> until) {
            this.until = until;
        }
    }

    /** An item, which may be null, or a {@link Signal}. Polling again too early does no harm. */
    @Nullable
    Object poll(Poller poller) throws Throwable;

    /**
     * Frees this stage and those before it. Called once.
     *
     * @param depth about how many stages' calls are on the stack (see {@link Link})
     */
    Promise<?> release(int depth) throws Throwable;

    /** Like {@link #release}, with a throw turned into a rejection. */
    default Promise<?> tryRelease(int depth) {
        try {
            return release(depth);
        } catch (Throwable error) {
            return Promise.reject(error);
        }
    }

    /** Likewise, from outside another release, so that a closing loop spares what it starts (C4). */
    default Promise<?> releaseAsCleanup(int depth) {
        return holdsNothing() ? tryRelease(depth) : Finally.now(() -> release(depth));
    }

    /** Whether its release is sure to run no user code. Cleanup's owner costs more than a short inner stream does. */
    default boolean holdsNothing() {
        return false;
    }

    /** Gives an item its type back, which {@link AsyncStream} vouches for. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
    static <T extends @Nullable Object> T item(@Nullable Object polled) {
        return (T) polled;
    }

    /** Whether the promise has its value. Throws its error, if it has that. */
    static boolean isReady(Promise<?> promise) throws Throwable {
        Promise.State state = promise.state();
        if (state == Promise.State.PENDING || state == Promise.State.FULFILLED) {
            return state == Promise.State.FULFILLED;
        }
        promise.onSettled((value, error) -> {}); // the stream has the error now, so it is not unhandled (E3)
        throw promise.exceptionNow();
    }

    /** Gives up the stage's claim on a value that no read will get. One that was handed over goes back (C5). */
    static void dropValue(Promise<?> claimed) {
        if (claimed.state() == Promise.State.FULFILLED) {
            ((Cell<?>) claimed).unclaim();
        }
    }

    /** Withdraws from unwanted work (C2), and takes no outcome. Is fulfilled once what that stopped has returned (C4). */
    static Promise<?> abandon(Promise<?> work) {
        Object outcome = ((Cell<?>) work).peek();
        if (outcome instanceof Failure failure ? failure.hasEnded() : outcome != null) {
            return Promise.resolve();
        }
        Resolver<Boolean> ended = Promise.resolver();
        work.andFinally(() -> ended.resolve(true)).cancel();
        return ended.promise();
    }
}
