package dev.thenable.stream.internal.pipeline;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Callback;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.operator.Deferred;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A source and its operators: whose turn it is to read them, and whether they have been released. Any thread. The lock
 * passes the stages from one read to the next, and none of them is polled or released under it.
 */
public final class Pipeline extends Waker {
    /** Null once it has been opened. Guarded by this, like the fields below. */
    private @Nullable Stage source;

    private Stage last;

    /** How many stages there are up to the last {@link DepthGuard}, or the source. */
    private int length = 1;

    /** The one {@code AsyncStream} that may read or extend it, by how many were made before that. */
    private int holder;

    /** The pipeline of the {@code merge} or {@code flatMap} that has taken this one's stages. */
    private volatile @Nullable Pipeline outer;

    private volatile @Nullable Read<?> reader;
    private @Nullable Loop lastReadOn;

    /** No stage is polled once this is set. */
    private volatile boolean stopped;

    private boolean sourceEnded;
    private boolean releasing;
    private boolean released;

    /** Made for the first who waits for the release. Never rejected. */
    private @Nullable Resolver<Boolean> whenReleased;

    /** Made by {@code closeAsync}, which takes the release's error. */
    private @Nullable Deferred<@Nullable Void> closing;

    /** Made for the first error. */
    private @Nullable StreamErrors errors;

    public Pipeline(Stage source) {
        this.source = source;
        this.last = source;
    }

    public boolean isStopped() {
        return stopped;
    }

    /** Whether no stage will be polled again. A queue asks under its own lock, so this takes none. */
    public boolean isEnding() {
        Read<?> read = reader;
        return stopped || (read != null && !read.isPending());
    }

    public synchronized StreamErrors errors() {
        if (errors == null) {
            errors = new StreamErrors();
        }
        return errors;
    }

    // Taking over

    private void requireFree(int caller) {
        if (caller != holder) {
            throw new IllegalStateException(
                    "This stream was taken over by an operator or by toPublisher(). Use what that call returned.");
        }
        Read<?> read = reader;
        if (read != null) {
            throw read.isPending()
                    ? new IllegalStateException("This stream is being read already, and has one consumer. "
                            + "Wait for the pending next(), forEach() or toList() first.")
                    : Read.closedByCancel();
        }
    }

    /** Returns the number of the new holder. */
    public synchronized int append(int caller, UnaryOperator<Stage> operator) {
        requireFree(caller);
        if (length++ == DepthGuard.SPACING) {
            last = new DepthGuard(last, DepthGuard.SPACING);
            length = 1;
        }
        last = operator.apply(last);
        return ++holder;
    }

    /** Gives the stages to another pipeline, which reads them through the stage returned, and releases them. */
    public synchronized Stage handOver(int caller, Pipeline taker) {
        requireFree(caller);
        if (stopped) {
            return new Spent();
        }
        holder++;
        outer = taker;
        return new HandedOver();
    }

    private final class HandedOver extends DepthGuard {
        HandedOver() {
            super(last, length + 1);
        }

        @Override
        protected void open(Queue<Stage> more) {
            addSourceTo(more);
        }

        @Override
        protected boolean holdsNothing() {
            return upstream.holdsNothing();
        }

        @Override
        protected Promise<?> release(Poll poll) {
            stopped = true; // from now on, closing it does not close the stream around it
            Promise<?> releasing = super.release(poll);
            if (releasing.state() == Promise.State.FULFILLED) {
                endRelease(null, poll.pipeline);
            } else {
                releasing.onSettled((done, error) -> endRelease(error, poll.pipeline));
            }
            return releasing;
        }
    }

    /** Stands for a stream that had ended, failed or been closed, and gives what reading all of it would. */
    private final class Spent extends Stage {
        @Override
        public Object poll(Poll poll) throws Throwable {
            Throwable error = errorForWholeRead();
            if (error != null) {
                throw error;
            }
            return END;
        }

        @Override
        protected Promise<?> release(Poll poll) {
            return whenReleased();
        }
    }

    // Reading

    /** Gives the read its turn and its stage, and opens the sources if it is the first. */
    void begin(int caller, Read<?> read, boolean needsItemsBack) {
        Stage first;
        synchronized (this) {
            requireFree(caller);
            if (lastReadOn != read.loop()) {
                lastReadOn = read.loop();
            }
            if (needsItemsBack && !last.takesItemsBack()) {
                last = new DroppedItems(last);
                length = Math.min(length + 1, DepthGuard.SPACING);
            }
            read.last = last;
            reader = read; // from here on, a late signal of a closed source may run it
            first = stopped ? null : source;
        }
        if (first != null) {
            Queue<Stage> unopened = new ArrayDeque<>(1);
            for (Stage next = first; next != null; next = unopened.poll()) {
                next.open(unopened);
            }
            synchronized (this) {
                source = null;
            }
        }
    }

    private synchronized void addSourceTo(Queue<Stage> unopened) {
        if (source != null) {
            unopened.add(source);
            source = null;
        }
    }

    @Override
    protected @Nullable Waker onWake() {
        Read<?> read = reader;
        if (read != null) {
            read.dispatch();
        }
        return null;
    }

    /** Ends a read with an item, unless a close or a cancel came first. Settling runs no handler. */
    synchronized boolean deliver(Read<?> read, Parcel item) {
        if (stopped || !read.handOver(item)) {
            return false;
        }
        reader = null;
        return true;
    }

    /**
     * Ends a read once the stages have been released.
     *
     * @param error that of the read or the release, which later reads get too unless the stream has one
     * @param settle false if the read was cancelled
     */
    synchronized boolean deliverEnd(@Nullable Throwable error, BooleanSupplier settle) {
        reader = null;
        Throwable earlier = failure();
        if (error != null && (earlier == null || earlier instanceof CancellationException)) {
            errors().due = error;
        }
        return settle.getAsBoolean();
    }

    synchronized @Nullable Throwable failure() {
        return errors == null ? null : errors.due;
    }

    synchronized void noteEnd() {
        sourceEnded = true;
    }

    /** A read of all the items must not fulfil with only some of them (S5). */
    synchronized @Nullable Throwable errorForWholeRead() {
        return failure() != null || sourceEnded
                ? failure()
                : new CancellationException(
                        "The stream was closed before its end, so it has no whole result. Await the read"
                                + " before closing it, or stop early with take or takeWhile.");
    }

    // Releasing

    public void close() {
        for (Pipeline next = this; next != null; ) {
            next = next.closeUnlessHandedOver();
        }
    }

    /** Returns the pipeline to close instead, if there is one. */
    private @Nullable Pipeline closeUnlessHandedOver() {
        Read<?> pending;
        Loop loop;
        synchronized (this) {
            if (stopped || outer != null) {
                return stopped ? null : outer;
            }
            stopped = true;
            pending = reader;
            if (pending != null && source != null) {
                return null; // the read is still opening the sources, and releases them when it has done
            }
            loop = lastReadOn != null ? lastReadOn : Loop.current();
        }
        if (pending != null) {
            pending.close();
            return null;
        }
        Context context = Context.capture();
        Runnable release = () -> Read.inBlankContext(
                context,
                () -> release(null, (done, error) -> {
                    if (error != null) {
                        errors().reportOnce(error, Loop.current(), context);
                    }
                }));
        if (loop.inLoop()) {
            release.run();
        } else {
            loop.post(Job.of(release));
        }
        return null;
    }

    public Promise<@Nullable Void> closeAsync() {
        Deferred<@Nullable Void> awaited;
        synchronized (this) {
            if (released) {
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

    synchronized Promise<?> whenReleased() {
        if (released) {
            return Promise.resolve();
        }
        if (whenReleased == null) {
            whenReleased = Promise.resolver();
        }
        return whenReleased.promise();
    }

    /**
     * On a loop. Releases the stages, unless that has begun, and calls back when it has finished. Only the first caller
     * is told of an error.
     *
     * @param reason what later reads reject with, or null if they see the end
     */
    void release(@Nullable Throwable reason, Callback<@Nullable Object> afterwards) {
        Stage stages;
        synchronized (this) {
            stages = releasing ? null : last;
            if (!releasing && reason != null) {
                errors().due = reason;
            }
            releasing = stopped = true;
        }
        if (stages == null) {
            whenReleased().onSettled(afterwards);
            return;
        }
        new Poll(this).releaseAsCleanup(stages).onSettled((done, error) -> {
            endRelease(error, this);
            afterwards.accept(done, error);
        });
    }

    /** @param outermost the pipeline whose reads get this one's errors */
    private void endRelease(@Nullable Throwable error, Pipeline outermost) {
        StreamErrors passed = error == null ? null : outermost.errors(); // not under this lock, which comes second
        synchronized (this) {
            released = true;
            outer = null;
            if (whenReleased != null) {
                whenReleased.resolve(true);
            }
            if (closing != null && passed != null) {
                var unused = passed.reject(closing, present(error), Context.running());
            } else if (closing != null) {
                closing.complete(null, null);
            }
        }
    }
}
