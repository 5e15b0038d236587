package dev.thenable.stream.internal.queue;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.operator.Deferred;
import io.vavr.control.Option;
import java.time.Duration;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@code take} or {@code poll} that has to wait. */
public final class Take<R extends @Nullable Object> extends QueueState.Taker {
    private final QueueState queue;
    private final Function<@Nullable Object, R> toResult;
    private final Deferred<R> taken = Deferred.<R>here();
    private volatile @Nullable Promise<?> timer;

    public Take(QueueState queue, Function<@Nullable Object, R> toResult) {
        this.queue = queue;
        this.toResult = toResult;
    }

    public Promise<R> start(@Nullable Duration limit) {
        taken.onCancel(this::leave);
        queue.add(this);
        if (limit != null) {
            Promise<?> sleep = Promise.sleep(limit);
            timer = sleep;
            sleep.onSettled(
                    (slept, error) -> {
                        taken.complete(Option.none(), error);
                        leave();
                    },
                    EventLoop.current());
            if (!taken.isPending()) {
                stopTimer();
            }
        }
        return taken;
    }

    @Override
    void receive(QueueState.Item item) {
        if (!taken.resolve(Parcel.of(toResult.apply(item.value), item::giveBack))) {
            item.giveBack();
        }
        stopTimer();
    }

    @Override
    void queueEnded() {
        taken.complete(
                null, new NoSuchElementException("The queue is closed and empty. Stop taking, or use stream()."));
        stopTimer();
    }

    @Override
    void loopClosed() {
        Cancellation.cancelForClosedLoop(taken);
    }

    private void leave() {
        queue.remove(this);
        stopTimer();
    }

    private void stopTimer() {
        Promise<?> running = timer;
        if (running != null) {
            running.cancel();
        }
    }
}
