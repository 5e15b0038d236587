package dev.thenable.stream;

import static java.util.Objects.requireNonNull;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.operator.Deferred;
import dev.thenable.promise.internal.operator.LoopJobs;
import io.vavr.CheckedConsumer;
import io.vavr.control.Option;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code next} or {@code forEach}. It polls the last stage in a plain loop, on the caller's event loop, and
 * returns to that only to wait. So neither stack nor memory grows with the stream (L4).
 */
final class Read<R extends @Nullable Object> extends Poller {
    private final Stage stage;
    private final EventLoop loop = EventLoop.current();
    private final BooleanSupplier owesTurn = LoopJobs.owesTurn();
    private final Deferred<R> result = Deferred.<R>here();

    /** Takes every item. Null for {@code next}, whose first item is its result. */
    private final @Nullable CheckedConsumer<@Nullable Object> action;

    /** Cancelled, from any thread, to make the read look up. */
    private volatile @Nullable Promise<?> waiting;

    /** The stage, behind any items that were dropped. Set as the read begins, like the next. */
    private Stage polledStage;

    /** Where the item of a {@code next} goes if nobody receives it. Null if it goes straight back to its queue. */
    private @Nullable DroppedItems dropped;

    // On the loop only.
    private boolean polling;
    private boolean finishing;

    private Read(Pipeline pipeline, Stage stage, @Nullable CheckedConsumer<@Nullable Object> action) {
        super(pipeline);
        this.stage = stage;
        this.polledStage = stage;
        this.action = action;
    }

    static <T extends @Nullable Object> Promise<Option<T>> one(Pipeline pipeline, Stage stage) {
        Read<Option<T>> read = new Read<>(pipeline, stage, null);
        try {
            read.start(read.loop.inLoop());
        } catch (IllegalStateException refused) {
            return Promise.reject(refused);
        }
        return read.result;
    }

    static <T extends @Nullable Object> Promise<@Nullable Void> all(
            Pipeline pipeline, Stage stage, CheckedConsumer<? super T> action) {
        Read<@Nullable Void> read = new Read<>(pipeline, stage, Stage.<CheckedConsumer<@Nullable Object>>item(action));
        try {
            read.start(false); // the action never runs inside the call that hands it over (T2)
        } catch (IllegalStateException refused) {
            return Promise.<@Nullable Void>reject(refused);
        }
        // Even if cancelled, this has ended only once the source is released (C4).
        return read.result.finallyThen(pipeline::released);
    }

    private void start(boolean now) {
        pipeline.begin(stage, loop);
        if (action == null && !(stage instanceof QueueSource)) {
            dropped = pipeline.keepDropped(stage);
        }
        polledStage = dropped != null ? dropped : pipeline.withDropped(stage);
        if (!now) {
            waitFor(Promise.resolve());
        } else if (!wakeGenerator()) {
            run();
        }
        if (isWanted()) {
            result.onCancel(this::interrupt);
        }
    }

    private boolean wakeGenerator() {
        if (!(stage instanceof Generator<?> generator) || pipeline.isStopped() || !generator.runsInsidePoll()) {
            return false;
        }
        Promise.resolve().onSettled((nothing, none) -> resume(), loop);
        return true;
    }

    @Override
    boolean readsToEnd() {
        return action != null;
    }

    boolean isWanted() {
        return result.isPending();
    }

    /** Any thread. On the loop, a read that is waiting releases the stream within this call (S3). */
    void close() {
        interrupt();
        if (loop.inLoop() && !polling) {
            finish(null);
        }
    }

    private void interrupt() {
        Promise<?> wait = waiting;
        if (wait != null) {
            wait.cancel();
        }
    }

    private void resume() {
        inOwnJob = true;
        run();
    }

    private void run() {
        polling = true;
        try {
            while (isWanted() && !pipeline.isStopped()) {
                if (owesTurn.getAsBoolean()) {
                    waitFor(LoopJobs.nextTurn(loop));
                    return;
                }
                Object polled = poll(polledStage);
                if (polled instanceof Stage.Signal signal) {
                    if (signal == Stage.END) {
                        break;
                    } else if (signal.until != null) {
                        waitFor(signal.until);
                        if (action == null && stage instanceof Generator<?> generator) {
                            generator.emitStraightTo(this);
                        }
                        return;
                    }
                } else if (action != null) {
                    action.accept(polled);
                } else if (offer(polled)) {
                    return;
                }
            }
        } catch (Throwable error) {
            finish(error);
            return;
        } finally {
            polling = false;
        }
        finish(null);
    }

    /** Ends a {@code next()} with the item. False if a close or a cancel came first. */
    boolean offer(@Nullable Object item) {
        Parcel parcel = Parcel.of(
                Option.<@Nullable Object>some(item),
                dropped != null ? dropped.giveBackOf(item, giveBack) : requireNonNull(giveBack));
        boolean delivered = pipeline.deliver(result, parcel);
        if (!delivered) {
            parcel.drop();
        }
        return delivered;
    }

    private void waitFor(Promise<?> promise) {
        // A step of its own, which can be cancelled without taking the promise from other consumers (C2). It
        // fails only then, or if the loop has closed.
        Promise<?> wait = promise.settled();
        waiting = wait;
        pipeline.noteWaiting(this);
        wait.onSettled(
                (ready, error) -> {
                    if (error == null) {
                        resume();
                    } else {
                        finish(error instanceof CancellationException && pipeline.isStopped() ? null : error);
                    }
                },
                loop);
        if (pipeline.isStopped() || !isWanted()) {
            wait.cancel(); // close() or a cancel may have looked before the field was set
        }
    }

    private void finish(@Nullable Throwable error) {
        if (finishing) {
            return;
        }
        finishing = true;
        pipeline.release(isWanted() ? error : Pipeline.closedByCancel(), (done, releaseError) -> {
            Throwable outcome = Releases.firstOf(error, releaseError);
            if (!pipeline.deliverEnd(result, action == null ? Option.none() : null, outcome)) {
                pipeline.reportOnce(outcome);
            }
        });
    }
}
