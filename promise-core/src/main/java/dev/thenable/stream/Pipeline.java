package dev.thenable.stream;

import static java.util.Objects.requireNonNull;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Callback;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.operator.Deferred;
import dev.thenable.promise.internal.operator.LoopJobs;
import java.nio.channels.AsynchronousCloseException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * What a source and its operators share: whose turn it is to read, and whether they have been released. Any thread.
 * The lock passes the stages from one read to the next, and no stage is called under it (T3).
 */
final class Pipeline {

    private enum Release {
        NOT_BEGUN,
        UNDER_WAY,
        DONE
    }

    // Guarded by this.
    private @Nullable Stage last;
    private boolean reading;

    /** Stands after {@link #last}, once {@code next} has read that. */
    private @Nullable DroppedItems dropped;

    /** Made for the first error. */
    private @Nullable PassedErrors errors;

    /** The read under way, from when it first waits. Until then it is sure to look at {@link #stopped} itself. */
    private volatile @Nullable Read<?> reader;

    private @Nullable EventLoop lastReadOn;
    private @Nullable Throwable failure;
    private Release release = Release.NOT_BEGUN;

    /** Made for the first who waits for the release. Never rejected. */
    private @Nullable Resolver<Boolean> released;

    /** Made by {@code closeAsync}, which takes the release's error. */
    private @Nullable Deferred<@Nullable Void> closing;

    /** The pipeline of the {@code merge} or {@code flatMap} that has taken this one's stages. */
    private volatile @Nullable Pipeline outer;

    /** No stage is polled once this is set. */
    private volatile boolean stopped;

    Pipeline(Stage source) {
        last = source;
    }

    static IllegalStateException closedByCancel() {
        return new IllegalStateException("This stream was closed when a read of it was cancelled or timed out. "
                + "To wait for a limited time and read on, keep next().shield() and put the timeout on that.");
    }

    boolean isStopped() {
        return stopped;
    }

    /**
     * Whether no stage will be polled again. A cancelled read stops the pipeline only some ticks later. A queue asks
     * under its own lock, so this takes none.
     */
    boolean isEnding() {
        Read<?> read = reader;
        return stopped || (read != null && !read.isWanted());
    }

    /** What to poll and release in place of the stage, so that items which were dropped come first. */
    synchronized Stage withDropped(Stage stage) {
        return dropped != null && stage == last ? dropped : stage;
    }

    /** For a {@code next} that has begun. */
    synchronized DroppedItems keepDropped(Stage stage) {
        if (dropped == null) {
            dropped = new DroppedItems(stage);
        }
        return dropped;
    }

    // Taking over

    synchronized void append(Stage upstream, Stage operator) {
        requireFree(upstream);
        last = operator;
        dropped = null;
    }

    /** Gives the stages to another pipeline, which reads them through the stage returned, and releases them. */
    synchronized Stage handOver(Stage stage, Link link, Pipeline taker) {
        requireFree(stage);
        if (stopped) {
            return new Spent();
        }
        last = null;
        dropped = null;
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
    synchronized boolean deliver(Deferred<?> result, Parcel item) {
        if (stopped || !result.resolve(item)) {
            return false;
        }
        reading = false;
        reader = null;
        return true;
    }

    /** Ends a read with the stream's failure, or else with its end. Returns false if the read was cancelled. */
    synchronized boolean deliverEnd(Deferred<?> result, @Nullable Object end, @Nullable Throwable error) {
        reading = false;
        reader = null;
        if (failure == null || (failure instanceof CancellationException && error != null)) {
            failure = error;
        }
        return failure == null ? result.complete(end, null) : errors().reject(result, failure);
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
        Runnable releaseUnread = () -> release(null, (done, error) -> reportOnce(error));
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
        Deferred<@Nullable Void> awaited;
        synchronized (this) {
            if (release == Release.DONE) {
                return Promise.resolve();
            }
            if (closing == null) {
                closing = Deferred.<@Nullable Void>here();
            }
            awaited = closing;
        }
        Promise<@Nullable Void> own = awaited.tap(unused -> {}); // one caller's cancel is not another's
        close();
        return own;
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

    /** Likewise, unless a promise of this stream or the error handler has that error already. */
    void reportOnce(@Nullable Throwable error) throws Throwable {
        if (error != null && errors().takeToReport(error)) {
            report(error);
        }
    }

    /**
     * For a failure that was waiting for a read when its stage was released. Several stages may fail of one cause, and
     * a read that gets it has dealt with them all. Closing a socket or a process ahead of its stream is no news either.
     */
    void reportUnread(@Nullable Throwable error) {
        if (error != null && !(error instanceof AsynchronousCloseException) && !hasPassedOn(error)) {
            Promise.resolve().onSettled((nothing, none) -> reportOnce(error));
        }
    }

    boolean hasPassedOnErrorOf(Promise<?> promise) {
        return promise.state() == Promise.State.REJECTED && hasPassedOn(promise.exceptionNow());
    }

    /** Also true of the error that the read will get once the release has finished. */
    @SuppressWarnings("ReferenceEquality") // the very same error
    private synchronized boolean hasPassedOn(Throwable error) {
        return error == failure || errors().contains(error);
    }

    private synchronized PassedErrors errors() {
        if (errors == null) {
            errors = new PassedErrors();
        }
        return errors;
    }

    /** The pipeline whose reads get this one's errors. */
    private Pipeline outermost() {
        Pipeline found = this;
        for (Pipeline next = outer; next != null; next = next.outer) {
            found = next;
        }
        return found;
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
                stages = dropped != null ? dropped : last;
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

    private void endRelease(@Nullable Throwable error) {
        PassedErrors passed = error == null ? null : outermost().errors(); // not under this lock, which comes second
        synchronized (this) {
            release = Release.DONE;
            outer = null;
            if (released != null) {
                released.resolve(true);
            }
            if (closing != null && passed != null) {
                var unused = passed.reject(closing, requireNonNull(error));
            } else if (closing != null) {
                closing.complete(null, null);
            }
        }
    }
}
