package dev.thenable.stream.internal.pipeline;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import java.nio.channels.AsynchronousCloseException;
import java.util.IdentityHashMap;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * The errors that a stream has passed on. Stages throw bare errors, and one may come by several ways, so this is what
 * keeps it from being reported twice, or both received and reported (E3). Any thread.
 */
public final class StreamErrors {
    /** The first promise that each was given to, or {@link Cell#DONE} if no promise has it. */
    private final IdentityHashMap<Throwable, Cell<?>> carriers = new IdentityHashMap<>(2);

    /** The error that the read will get once the release has finished. */
    volatile @Nullable Throwable due;

    /** Rejects the promise, so that handling any promise with this error handles all. False if it was cancelled. */
    synchronized boolean reject(Cell<?> promise, Throwable error, @Nullable Context context) {
        Cell<?> first = carriers.getOrDefault(error, Cell.DONE);
        boolean rejected = promise.settle(
                first == Cell.DONE ? new Failure(error).orIn(context) : Outcomes.passedOn(first.claim()));
        if (!rejected) {
            first.unclaim();
        } else if (first == Cell.DONE) {
            carriers.put(error, promise);
        }
        return rejected;
    }

    @SuppressWarnings("ReferenceEquality")
    synchronized boolean isPassedOn(Throwable error) {
        return error == due || carriers.containsKey(error);
    }

    /**
     * For a failure that was waiting for a read when its stage was released. Several stages may fail of one cause, and
     * a read that gets it has dealt with them all. Closing a socket or a process ahead of its stream is no news either.
     */
    public void reportUnread(@Nullable Throwable error) {
        if (error != null && !(error instanceof AsynchronousCloseException) && !isPassedOn(error)) {
            Loop here = Loop.current();
            Context context = Context.running();
            here.schedule(Job.of(() -> reportOnce(error, here, context)));
        }
    }

    void reportOnce(Throwable error, Loop loop, @Nullable Context context) {
        if (!(error instanceof CancellationException) && isNews(error)) {
            loop.report(error, context);
        }
    }

    private synchronized boolean isNews(Throwable error) {
        return carriers.putIfAbsent(error, Cell.DONE) == null;
    }

    /** For what a user's function gave in place of a promise. */
    public static <P extends Promise<?>> P returned(@Nullable P promise, String function) {
        if (promise == null) {
            throw new IllegalStateException(
                    function + " returned null. Return a promise, such as Promise.resolve(value).");
        }
        return promise;
    }
}
