package dev.thenable.stream.internal.pipeline;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.wait.Registry;
import dev.thenable.loop.internal.wait.Wait;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.LoopClosedException;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.kernel.PromiseWait;
import io.vavr.CheckedFunction2;
import io.vavr.control.Option;
import org.jspecify.annotations.Nullable;

/**
 * The promise of one call that reads a stream, and the job that polls for it, on the caller's loop. It returns to that
 * loop only to wait, so neither stack nor memory grows with the stream.
 */
public abstract class Read<R extends @Nullable Object> extends Cell<R> {
    final Pipeline pipeline;
    final Poll poll;

    /** The caller's, for reports and for whether this is cleanup. The stages see none of its values. */
    private final @Nullable Context context = Context.capture();

    /** Set by the pipeline, before anything can run this. */
    @Nullable
    Stage last;

    // On the loop only.
    private @Nullable PromiseWait entry;
    private boolean polling;
    private boolean finishing;

    private Read(Pipeline pipeline) {
        super(Loop.current());
        this.pipeline = pipeline;
        this.poll = new Poll(pipeline);
    }

    /** Takes an item, and says whether the read is over. */
    abstract boolean accept(@Nullable Object item) throws Throwable;

    /** The outcome when there are no more items and no error. */
    abstract Object atEnd();

    public static <T extends @Nullable Object> Promise<Option<T>> one(Pipeline pipeline, int caller) {
        return new Read<Option<T>>(pipeline) {
            @Override
            boolean accept(@Nullable Object item) {
                Parcel parcel = Parcel.of(Option.<@Nullable Object>some(item), present(poll.giveBack));
                boolean delivered = pipeline.deliver(this, parcel);
                if (!delivered) {
                    parcel.drop();
                }
                return delivered;
            }

            @Override
            Object atEnd() {
                return Option.none();
            }
        }.start(caller, false);
    }

    /** The function runs in the caller's context, and never inside this call. */
    public static <T extends @Nullable Object, R extends @Nullable Object> Promise<R> all(
            Pipeline pipeline, int caller, R first, CheckedFunction2<? super R, ? super T, ? extends R> next) {
        Context context = Context.capture();
        CheckedFunction2<? super R, ? super T, ? extends R> step =
                context == null ? next : (R sum, T item) -> context.<R, Throwable>call(() -> next.apply(sum, item));
        return new Fold<T, R>(pipeline, first, step).start(caller, true);
    }

    private static final class Fold<T extends @Nullable Object, R extends @Nullable Object> extends Read<R> {
        private @Nullable Object sum;

        /** Null once it has ended. */
        private @Nullable CheckedFunction2<? super R, ? super T, ? extends R> step;

        Fold(Pipeline pipeline, R first, CheckedFunction2<? super R, ? super T, ? extends R> step) {
            super(pipeline);
            this.sum = first;
            this.step = step;
        }

        @Override
        boolean accept(@Nullable Object item) throws Throwable {
            Object next = present(step).apply(Stage.<R>cast(sum), Stage.<T>cast(item));
            if (next != sum) { // a store costs a collector's barrier
                sum = next;
            }
            return false;
        }

        @Override
        Object atEnd() {
            step = null;
            return Outcomes.ofValue(sum);
        }
    }

    static IllegalStateException closedByCancel() {
        return new IllegalStateException("This stream was closed when a read of it was cancelled or timed out. "
                + "To wait for a limited time and read on, keep next().shield() and put the timeout on that.");
    }

    final Promise<R> start(int caller, boolean toEnd) {
        poll.readsToEnd = toEnd;
        try {
            pipeline.begin(caller, this, !toEnd);
        } catch (IllegalStateException refused) {
            return Promise.reject(refused);
        }
        if (toEnd || !loop().inLoop()) {
            dispatch();
        } else if (Context.running() == null) {
            pollUntilWait();
        } else {
            inBlankContext(context, this::pollUntilWait);
        }
        return this;
    }

    /** Keeps only the owner, so that a closing loop lets cleanup go on reading. */
    static void inBlankContext(@Nullable Context caller, Runnable code) {
        Context.withOwner(null, Context.ownerOf(caller)).run(code);
    }

    @Override
    public final @Nullable Job run(Loop here) {
        poll.inOwnJob = true;
        poll.needsOwnJob = false;
        if (Context.ownerOf(context) == Owner.ORDINARY) {
            pollUntilWait();
        } else {
            inBlankContext(context, this::pollUntilWait);
        }
        return null;
    }

    @Override
    public final @Nullable Job runOrphaned(Loop shared) {
        Cancellation.cancelForClosedLoop(this);
        return run(shared);
    }

    private void pollUntilWait() {
        Stage stage = present(last);
        Loop here = loop();
        Throwable error = null;
        polling = true;
        try {
            while (isPending() && !pipeline.isStopped()) {
                if (here.owesTurn()) {
                    waitForTurn();
                    return;
                }
                Object polled = poll.next(stage);
                if (!(polled instanceof Stage.Signal)) {
                    if (accept(polled)) {
                        leaveWaits();
                        return;
                    }
                } else if (polled == Stage.END) {
                    pipeline.noteEnd();
                    break;
                } else if (poll.needsOwnJob) {
                    dispatch();
                    return;
                } else if (polled == Stage.WAIT && pipeline.trySleep()) {
                    enterWaits();
                    return;
                }
            }
        } catch (Throwable thrown) {
            error = thrown;
        } finally {
            polling = false;
        }
        end(error);
    }

    private void waitForTurn() {
        if (!loop().offerNewWork(this::dispatch)) {
            throw new LoopClosedException(loop().name());
        }
    }

    /** Its loop can't see what the stages wait for. A graceful close waits for the read, and any other releases it. */
    private void enterWaits() {
        if (entry == null) {
            entry = new PromiseWait(this);
            entry.enter(Wait.Kind.CLEANUP_AHEAD);
            loop().waits().count(Registry.Outside.CALLBACK, 1);
        }
    }

    private void leaveWaits() {
        if (entry != null) {
            entry.leave();
            entry = null;
            loop().waits().count(Registry.Outside.CALLBACK, -1);
        }
    }

    @Override
    protected final void passTo(Owner cleanup) {
        if (entry != null) {
            entry.passTo(cleanup);
        }
    }

    /** Any thread, once the pipeline has stopped. On the loop, the release begins within this call (S3). */
    final void close() {
        if (loop().inLoop() && !polling) {
            inBlankContext(Context.running(), () -> end(null));
        } else {
            Waker.wake(pipeline);
        }
    }

    /** It has ended only when the source is released. */
    @Override
    protected final void stop(Cancellation walk, Owner stopped) {
        stopped.hold();
        var unused = new Awaited(pipeline.whenReleased(), released -> stopped.release());
        Waker.wake(pipeline);
    }

    private void end(@Nullable Throwable error) {
        if (finishing) {
            return;
        }
        finishing = true;
        pipeline.release(isPending() ? error : closedByCancel(), (done, releaseError) -> {
            Throwable own = Releases.firstOf(error, releaseError);
            if (!pipeline.deliverEnd(own, this::settleAtEnd) && own != null) {
                pipeline.errors().reportOnce(own, loop(), context);
            }
            leaveWaits();
        });
    }

    private boolean settleAtEnd() {
        Object value = atEnd();
        Throwable error = poll.readsToEnd ? pipeline.errorForWholeRead() : pipeline.failure();
        return error == null ? settle(value) : pipeline.errors().reject(this, error, context);
    }
}
