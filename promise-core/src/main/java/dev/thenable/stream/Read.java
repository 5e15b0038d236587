package dev.thenable.stream;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.operator.LoopJobs;
import io.vavr.CheckedConsumer;
import io.vavr.control.Option;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code next} or {@code forEach}. It polls the last stage in a plain loop, on the caller's event loop, and
 * returns to that only to wait. So neither stack nor memory grows with the stream (L4).
 */
final class Read<R extends @Nullable Object> extends Poller {
    private final Stage stage;
    private final EventLoop loop = EventLoop.current();
    private final Resolver<R> result = Promise.resolver();

    /** Takes every item. Null for {@code next}, whose first item is its result. */
    private final @Nullable CheckedConsumer<@Nullable Object> action;

    /** Cancelled, from any thread, to make the read look up. */
    private volatile @Nullable Promise<?> waiting;

    // On the loop only.
    private boolean polling;
    private boolean finishing;

    private Read(Pipeline pipeline, Stage stage, @Nullable CheckedConsumer<@Nullable Object> action) {
        super(pipeline);
        this.stage = stage;
        this.action = action;
    }

    static <T extends @Nullable Object> Promise<Option<T>> one(Pipeline pipeline, Stage stage) {
        Read<Option<T>> read = new Read<>(pipeline, stage, null);
        try {
            read.start(read.loop.inLoop());
        } catch (IllegalStateException refused) {
            return Promise.reject(refused);
        }
        return read.result.promise();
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
        return read.result.promise().finallyThen(pipeline::released);
    }

    private void start(boolean now) {
        pipeline.begin(stage, loop);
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
        Promise.resolve().onSettled((nothing, none) -> resume());
        return true;
    }

    @Override
    boolean readsToEnd() {
        return action != null;
    }

    boolean isWanted() {
        return result.promise().state() == Promise.State.PENDING;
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
                if (!pipeline.mayPoll()) {
                    waitFor(LoopJobs.nextTurn(loop));
                    return;
                }
                Object polled = poll(stage);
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
                } else if (stage instanceof QueueSource queue) {
                    queue.giveBack(polled);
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
        return pipeline.deliver(result, Stage.<R>item(Option.<@Nullable Object>some(item)));
    }

    private void waitFor(Promise<?> promise) {
        // A step of its own, which can be cancelled without taking the promise from other consumers (C2). It
        // fails only then, or if the loop has closed.
        Promise<?> wait = promise.settled();
        waiting = wait;
        pipeline.noteWaiting(this);
        wait.onSettled((ready, error) -> {
            if (error == null) {
                resume();
            } else {
                finish(error instanceof CancellationException && pipeline.isStopped() ? null : error);
            }
        });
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
            if (!pipeline.deliverEnd(result, action == null ? Stage.<R>item(Option.none()) : null, outcome)) {
                Pipeline.report(outcome);
            }
        });
    }
}
