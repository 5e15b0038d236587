package dev.thenable.stream.internal.source;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import dev.thenable.stream.internal.pipeline.Authored;
import dev.thenable.stream.internal.pipeline.Awaited;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import dev.thenable.stream.internal.pipeline.StreamErrors;
import io.vavr.control.Option;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Asks a function for one item at a time. */
public final class PullSource extends Stage {
    private final Work<? extends Promise<?>> next;
    private final Work<? extends Promise<?>> close;

    /** The call of {@code next} whose item has not been taken yet. */
    private @Nullable Awaited asked;

    public PullSource(Callable<? extends Promise<?>> next, Callable<? extends Promise<?>> close) {
        this.next = Authored.<Promise<?>>work(() -> StreamErrors.returned(next.call(), "A stream's next function"));
        this.close =
                Authored.<Promise<?>>cleanup(() -> StreamErrors.returned(close.call(), "A stream's close function"));
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        listen(poll);
        if (asked == null) {
            Promise<?> answer = next.call();
            if (answer.state() == Promise.State.FULFILLED) {
                return itemOf(Awaited.takeNow(answer, poll));
            }
            asked = new Awaited(answer, settled -> wake());
        }
        if (asked.isPending()) {
            return WAIT;
        }
        Object answer = asked.take(poll);
        asked = null;
        return itemOf(answer);
    }

    private static @Nullable Object itemOf(@Nullable Object answer) {
        if (!(answer instanceof Option<?> item)) {
            throw new IllegalStateException("A stream's next function gave null instead of an Option. "
                    + "Give Option.some(item), or Option.none() at the end.");
        }
        return item.isEmpty() ? END : item.get();
    }

    @Override
    @SuppressWarnings("serial") // Vavr's functions are Serializable, but this one never leaves the library
    protected Promise<?> release(Poll poll) throws Throwable {
        Promise<?> stopped = asked == null ? Promise.resolve() : asked.abandon(poll);
        if (stopped.state() == Promise.State.FULFILLED) {
            return close.call();
        }
        return stopped.finallyThen(() -> Promise.resolve().then(nothing -> close.call()));
    }
}
