package dev.thenable.stream;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Callback;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.operator.Finally;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * What a source and its operators share: whose turn it is to read, and whether they have been released. Any thread.
 * The lock passes the stages from one read to the next, and no stage is called under it (T3).
 */
final class Pipeline {
    /** After this many polls, timers, channels and tasks get a turn, as they do among microtasks (O3). */
    private static final int POLLS_PER_TURN = 1024;

    /** Never rejected. */
    private final Resolver<Boolean> released = Promise.resolver();

    // Guarded by this.
    private Stage last;
    private boolean reading;

    /** The read under way, from when it first waits. Until then it is sure to look at {@link #stopped} itself. */
    private @Nullable Read<?> reader;

    private @Nullable EventLoop lastReadOn;
    private boolean releasing;
    private @Nullable Throwable failure;

    /** Written under the lock. No stage is polled once this is set. */
    private volatile boolean stopped;

    /** For the current read only. It outlasts each, so that many short reads give others a turn too. */
    private int polls;

    Pipeline(Stage source) {
        last = source;
    }

    static IllegalStateException closedByCancel() {
        return new IllegalStateException("This stream was closed when a read of it was cancelled or timed out. "
                + "To wait for a limited time and read on, keep next().shield() and put the timeout on that.");
    }

    /** False if others are due their turn first. */
    boolean mayPoll() {
        return ++polls % POLLS_PER_TURN != 0;
    }

    boolean isStopped() {
        return stopped;
    }

    Promise<?> released() {
        return released.promise();
    }

    synchronized void append(Stage upstream, Stage operator) {
        requireFree(upstream);
        last = operator;
    }

    synchronized void begin(Stage stage, EventLoop loop) {
        requireFree(stage);
        reading = true;
        if (lastReadOn != loop) {
            lastReadOn = loop;
        }
    }

    synchronized void noteWaiting(Read<?> read) {
        reader = read;
    }

    @SuppressWarnings("ReferenceEquality") // the very stage
    private void requireFree(Stage stage) {
        if (stage != last) {
            throw new IllegalStateException(
                    "This stream was taken over by an operator or by toPublisher(). Use what that call returned.");
        }
        if (reading) {
            throw reader == null || reader.isWanted()
                    ? new IllegalStateException("This stream is being read already, and has one consumer. "
                            + "Wait for the pending next(), forEach() or toList() first.")
                    : closedByCancel();
        }
    }

    /** Ends a read with an item, unless a close or a cancel came first. Settling runs no handler (T2). */
    synchronized <R extends @Nullable Object> boolean deliver(Resolver<R> result, R item) {
        if (stopped || !result.resolve(item)) {
            return false;
        }
        reading = false;
        reader = null;
        return true;
    }

    /** Ends a read with the stream's failure, or else with its end. Returns false if the read was cancelled. */
    synchronized <R extends @Nullable Object> boolean deliverEnd(
            Resolver<R> result, @Nullable R end, @Nullable Throwable error) {
        reading = false;
        reader = null;
        if (failure == null || (failure instanceof CancellationException && error != null)) {
            failure = error;
        }
        return result.complete(end, failure);
    }

    void close() {
        Read<?> pending;
        EventLoop loop;
        synchronized (this) {
            if (stopped) {
                return;
            }
            stopped = true;
            if (reading && reader == null) {
                return;
            }
            pending = reader;
            loop = lastReadOn != null ? lastReadOn : EventLoop.current();
        }
        if (pending != null) {
            pending.interrupt();
        } else if (loop.inLoop()) {
            releaseUnread();
        } else {
            // If that loop is closed, the callback still runs, on this one.
            Promise.startOn(loop, () -> Promise.resolve(releaseUnread())).onSettled((done, refused) -> releaseUnread());
        }
    }

    private boolean releaseUnread() {
        release(null, (done, error) -> report(error));
        return true;
    }

    /** From an {@code onSettled} callback, a throw goes to the loop's error handler (E4). */
    static void report(@Nullable Throwable error) throws Throwable {
        if (error != null && !(error instanceof CancellationException)) {
            throw error;
        }
    }

    /**
     * Releases the stages, unless that has begun, and calls back when it has finished. Only the first caller is told of
     * an error.
     *
     * @param reason what later reads reject with, or null if they see the end
     */
    void release(@Nullable Throwable reason, Callback<@Nullable Object> afterwards) {
        Stage stages;
        synchronized (this) {
            stages = releasing ? null : last;
            if (!releasing) {
                failure = reason;
            }
            releasing = true;
            stopped = true;
        }
        if (stages == null) {
            released().onSettled(afterwards);
            return;
        }
        Finally.now(stages::tryRelease).onSettled((done, error) -> {
            released.resolve(true);
            afterwards.accept(done, error);
        });
    }
}
