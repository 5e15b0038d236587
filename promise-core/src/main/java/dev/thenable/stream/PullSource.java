package dev.thenable.stream;

import dev.thenable.promise.Promise;
import io.vavr.control.Option;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The source behind {@link AsyncStream#pull}. */
final class PullSource implements Stage {
    private final Callable<? extends Promise<? extends Option<?>>> next;
    private final Callable<? extends Promise<?>> close;

    /** The call of {@code next} whose item has not been taken yet. */
    private @Nullable Promise<? extends Option<?>> asked;

    PullSource(Callable<? extends Promise<? extends Option<?>>> next, Callable<? extends Promise<?>> close) {
        this.next = next;
        this.close = close;
    }

    @Override
    public @Nullable Object poll(Poller poller) throws Throwable {
        Promise<? extends Option<?>> answer = asked;
        if (answer == null) {
            answer = Checks.returned(next.call(), "A stream's next function");
        } else {
            asked = null;
        }
        if (answer.state() != Promise.State.FULFILLED) {
            asked = answer;
            return Stage.isReady(answer) ? AGAIN : new Signal(answer);
        }
        Option<?> item = answer.resultNow();
        if (item == null) {
            throw new IllegalStateException("A stream's next function gave null instead of an Option. "
                    + "Give Option.some(item), or Option.none() at the end.");
        }
        return item.isEmpty() ? END : item.get();
    }

    @Override
    public Promise<?> release(int depth) throws Exception {
        return asked == null || asked.state() == Promise.State.FULFILLED
                ? Checks.returned(close.call(), "A stream's close function")
                : Stage.abandon(asked).finallyThen(close);
    }
}
