package dev.thenable.stream;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Callback;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.operator.LoopJobs;
import java.nio.channels.AsynchronousCloseException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * What a source and its operators share: whose turn it is to read, and whether they have been released. Any thread.
 * The lock passes the stages from one read to the next, and no stage is called under it (T3).
 */
final class Pipeline {
    /** After this many polls, timers, channels and tasks get a turn, as they do among microtasks (O3). */
    private static final int POLLS_PER_TURN = 1024;

    private enum Release {
        NOT_BEGUN,
        UNDER_WAY,
        DONE
    }

    // Guarded by this.
    private @Nullable Stage last;
    private boolean reading;

    /** The read under way, from when it first waits. Until then it is sure to look at {@link #stopped} itself. */
    private @Nullable Read<?> reader;

    private @Nullable EventLoop lastReadOn;
    private @Nullable Throwable failure;
    private Release release = Release.NOT_BEGUN;

    /** Made for the first who waits for the release. Never rejected. */
    private @Nullable Resolver<Boolean> released;

    /** Made by {@code closeAsync}, which takes the release's error. */
    private @Nullable Resolver<@Nullable Void> closing;

    /** The pipeline of the {@code merge} or {@code flatMap} that has taken this one's stages. */
    private @Nullable Pipeline outer;

    /** No stage is polled once this is set. */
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

    /** Whether no stage will be polled again. A cancelled read stops the pipeline only some ticks later. */
    synchronized boolean isEnding() {
        return stopped || (reader != null && !reader.isWanted());
    }

    // Taking over

    synchronized void append(Stage upstream, Stage operator) {
        requireFree(upstream);
        last = operator;
    }

    /** Gives the stages to another pipeline, which reads them through the stage returned, and releases them. */
    synchronized Stage handOver(Stage stage, Link link, Pipeline taker) {
        requireFree(stage);
        if (stopped) {
            return new Spent();
        }
        last = null;
        outer = taker;
        return new Inner(link, stage.holdsNothing());
    }

    private final class Inner implements Stage {
        private final Link link;
        private final boolean holdsNothing;

        Inner(Link link, boolean holdsNothing) {
            this.link = link;
            this.holdsNothing = holdsNothing;
        }

        @Override
        public boolean holdsNothing() {
            return holdsNothing;
        }

        @Override
        public @Nullable Object poll(Poller poller) throws Throwable {
            return link.poll(poller);
        }

        @Override
        public Promise<?> release(int depth) {
            stopped = true; // from now on, closing it does not close the stream around it
            Promise<?> releasing = link.release(depth);
            if (releasing.state() == Promise.State.FULFILLED) {
                endRelease(null);
            } else {
                releasing.onSettled((done, error) -> endRelease(error));
            }
            return releasing;
        }
    }

    /** Stands for a stream that had ended, failed or been closed, and gives what a read of it would. */
    private final class Spent implements Stage {
        @Override
        public Object poll(Poller poller) throws Throwable {
            synchronized (Pipeline.this) {
                if (failure != null) {
                    throw failure;
                }
                return END;
            }
        }

        @Override
        public Promise<?> release(int depth) {
            return released();
        }
    }

    // Reading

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

    // Releasing

    void close() {
        for (Pipeline next = this; next != null; ) {
            next = next.closeUnlessHandedOver();
        }
    }

    /** Returns the pipeline to close instead, if there is one. */
    private @Nullable Pipeline closeUnlessHandedOver() {
        Read<?> pending;
        Stage stages;
        EventLoop loop;
        synchronized (this) {
            if (stopped || outer != null) {
                return stopped ? null : outer;
            }
            stopped = true;
            pending = reader;
            stages = reading && reader == null ? last : null;
            loop = lastReadOn != null ? lastReadOn : EventLoop.current();
        }
        if (stages instanceof Generator<?> generator && loop.inLoop()) {
            generator.unwind(); // it has been woken for a read, and must not run on (S3)
        } else if (stages == null) {
            beginRelease(pending, loop);
        }
        return null;
    }

    private void beginRelease(@Nullable Read<?> pending, EventLoop loop) {
        Runnable releaseUnread = () -> release(null, (done, error) -> report(isClosingAwaited() ? null : error));
        if (pending != null) {
            pending.close();
        } else if (loop.inLoop()) {
            releaseUnread.run();
        } else {
            Runnable inCallersContext = LoopJobs.bind(releaseUnread);
            LoopJobs.post(loop, inCallersContext, inCallersContext);
        }
    }

    Promise<@Nullable Void> closeAsync() {
        Resolver<@Nullable Void> awaited;
        synchronized (this) {
            if (release == Release.DONE) {
                return Promise.resolve();
            }
            if (closing == null) {
                closing = Promise.<@Nullable Void>resolver();
            }
            awaited = closing;
        }
        Promise<@Nullable Void> own = awaited.promise().tap(unused -> {}); // one caller's cancel is not another's
        close();
        return own;
    }

    private synchronized boolean isClosingAwaited() {
        return closing != null;
    }

    synchronized Promise<?> released() {
        if (release == Release.DONE) {
            return Promise.resolve();
        }
        if (released == null) {
            released = Promise.resolver();
        }
        return released.promise();
    }

    /** From an {@code onSettled} callback, a throw goes to the loop's error handler (E4). */
    static void report(@Nullable Throwable error) throws Throwable {
        if (error != null && !(error instanceof CancellationException)) {
            throw error;
        }
    }

    /** For a failure that was waiting for a read when its stage was released. */
    static void reportUnread(@Nullable Throwable error) {
        if (error != null) {
            Promise.resolve().onSettled((nothing, none) -> report(error));
        }
    }

    /**
     * Likewise for a source. Several may fail of one cause, and a read that gets it has dealt with them all. Closing a
     * socket or a process ahead of its stream is no news either.
     */
    @SuppressWarnings("ReferenceEquality") // the very same error
    void reportUnlessEndedWith(@Nullable Throwable error) {
        synchronized (this) {
            if (error == failure || error instanceof AsynchronousCloseException) {
                return;
            }
        }
        reportUnread(error);
    }

    /**
     * Releases the stages, unless that has begun, and calls back when it has finished. Only the first caller is told of
     * an error.
     *
     * @param reason what later reads reject with, or null if they see the end
     */
    void release(@Nullable Throwable reason, Callback<@Nullable Object> afterwards) {
        Stage stages = null;
        synchronized (this) {
            if (release == Release.NOT_BEGUN) {
                release = Release.UNDER_WAY;
                stages = last;
                failure = reason;
            }
            stopped = true;
        }
        if (stages == null) {
            released().onSettled(afterwards);
            return;
        }
        stages.releaseAsCleanup(0).onSettled((done, error) -> {
            endRelease(error);
            afterwards.accept(done, error);
        });
    }

    private synchronized void endRelease(@Nullable Throwable error) {
        release = Release.DONE;
        outer = null;
        if (released != null) {
            released.resolve(true);
        }
        if (closing != null) {
            closing.complete(null, error);
        }
    }
}
