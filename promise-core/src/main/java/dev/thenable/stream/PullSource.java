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

    /** Who was told to wait for that call, until a poll throws its failure. */
    private @Nullable Pipeline owed;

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
            owed = null;
            if (Stage.isReady(answer)) {
                return AGAIN;
            }
            owed = poller.pipeline;
            return new Signal(answer);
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
        if (owed != null && asked != null && asked.state() == Promise.State.REJECTED) {
            owed.reportUnlessEndedWith(asked.exceptionNow());
        }
        return asked == null || asked.state() == Promise.State.FULFILLED
                ? Checks.returned(close.call(), "A stream's close function")
                : Stage.abandon(asked).finallyThen(close);
    }
}
