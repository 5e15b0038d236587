package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import io.vavr.control.Option;
import java.time.Duration;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link AsyncQueue#take} or {@link AsyncQueue#poll} that has to wait. */
final class Take<R extends @Nullable Object> extends Handoffs.Taker {
    private final Handoffs queue;
    private final Function<@Nullable Object, R> toResult;
    private final Resolver<R> taken = Promise.<R>resolver();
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
                taken.complete(Stage.<R>item(Option.none()), error);
                leave();
            });
            if (taken.promise().state() != Promise.State.PENDING) {
                stopTimer();
            }
        }
        return taken.promise();
    }

    @Override
    boolean receive(Object item) {
        boolean wanted = item == Handoffs.CLOSED
                ? taken.reject(
                        new NoSuchElementException("The queue is closed and empty. Stop taking, or use stream()."))
                : taken.resolve(toResult.apply(Handoffs.unmask(item)));
        stopTimer();
        return wanted;
    }

    @Override
    void loopClosed() {
        Cancellation.cancelForClosedLoop((Cell<?>) taken.promise());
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
