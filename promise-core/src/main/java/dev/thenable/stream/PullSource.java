package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import io.vavr.control.Option;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The source behind {@link AsyncStream#pull}. */
final class PullSource implements Stage {
    private final Callable<? extends Promise<? extends Option<?>>> next;
    private final Callable<? extends Promise<?>> close;

    /** The call of {@code next} whose item has not been taken yet. Whoever waits for it leaves the claim here. */
    private @Nullable Promise<?> asked;

    /** Who was told to wait for that call, until a poll throws its failure. */
    private @Nullable Pipeline owed;

    PullSource(Callable<? extends Promise<? extends Option<?>>> next, Callable<? extends Promise<?>> close) {
        this.next = next;
        this.close = close;
    }

    @Override
    public @Nullable Object poll(Poller poller) throws Throwable {
        boolean fresh = asked == null;
        Promise<?> answer = asked != null ? asked : Checks.returned(next.call(), "A stream's next function");
        Promise.State state = answer.state();
        asked = state == Promise.State.FULFILLED ? null : answer;
        owed = state == Promise.State.PENDING ? poller.pipeline : null;
        if (state == Promise.State.PENDING) {
            return new Signal(answer);
        }
        if (fresh || state != Promise.State.FULFILLED) {
            ((Cell<?>) answer).claim();
        }
        Option<?> item = (Option<?>) poller.valueOf(answer);
        if (item == null) {
            throw new IllegalStateException("A stream's next function gave null instead of an Option. "
                    + "Give Option.some(item), or Option.none() at the end.");
        }
        return item.isEmpty() ? END : item.get();
    }

    @Override
    public Promise<?> release(int depth) throws Exception {
        if (asked == null) {
            return Checks.returned(close.call(), "A stream's close function");
        }
        if (owed != null && asked.state() == Promise.State.REJECTED) {
            ((Cell<?>) asked).claim();
            owed.reportUnread(asked.exceptionNow());
        }
        Stage.dropValue(asked);
        Promise<?> stopped = Stage.abandon(asked);
        return stopped.state() == Promise.State.FULFILLED
                ? Checks.returned(close.call(), "A stream's close function")
                : stopped.finallyThen(close);
    }
}
