package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.operator.Deferred;
import io.vavr.control.Option;
import java.time.Duration;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link AsyncQueue#take} or {@link AsyncQueue#poll} that has to wait. */
final class Take<R extends @Nullable Object> extends Handoffs.Taker {
    private final Handoffs queue;
    private final Function<@Nullable Object, R> toResult;
    private final Deferred<R> taken = Deferred.<R>here();
    private volatile @Nullable Watch timer;

    Take(Handoffs queue, Function<@Nullable Object, R> toResult) {
        this.queue = queue;
        this.toResult = toResult;
    }

    Promise<R> start(@Nullable Duration limit) {
        taken.onCancel(this::leave);
        queue.add(this);
        if (limit != null) {
            timer = new Watch(Promise.sleep(limit), (slept, error) -> {
                taken.complete(Option.none(), error);
                leave();
            });
            if (!taken.isPending()) {
                stopTimer();
            }
        }
        return taken;
    }

    @Override
    void receive(Handoffs.Item item) {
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
        Watch running = timer;
        if (running != null) {
            running.stop();
        }
    }
}
