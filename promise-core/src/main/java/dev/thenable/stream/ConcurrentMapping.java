package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vavr.CheckedFunction1;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The operator behind {@link AsyncStream#mapConcurrent}: a window of started work, read from its oldest end. */
final class ConcurrentMapping<T extends @Nullable Object> implements Stage {
    private final Stage upstream;
    private final int limit;
    private final CheckedFunction1<? super T, ? extends Promise<?>> start;
    private final Queue<Promise<?>> window = new ArrayDeque<>();

    /** Fulfilled with the error, not rejected, so that a slow consumer doesn't make it an unhandled one (E3). */
    private final Resolver<Throwable> firstFailure = Promise.resolver();

    /** The work that has failed, which the window does not show. What it stopped may not have ended yet (C4). */
    private final Queue<Promise<?>> failed = new ConcurrentLinkedQueue<>();

    private boolean upstreamEnded;

    ConcurrentMapping(Stage upstream, int limit, CheckedFunction1<? super T, ? extends Promise<?>> start) {
        this.upstream = upstream;
        this.limit = limit;
        this.start = start;
    }

    @Override
    public @Nullable Object poll() throws Throwable {
        Promise<?> oldest = window.peek();
        boolean ready = oldest != null && oldest.state() == Promise.State.FULFILLED;
        // Looked at second: failed work is fulfilled too, but only after it has set this.
        if (firstFailure.promise().state() == Promise.State.FULFILLED) {
            throw firstFailure.promise().resultNow();
        }
        Promise<?> moreInput = null;
        if (!upstreamEnded && window.size() < limit) {
            Object polled = upstream.poll();
            if (!(polled instanceof Signal signal)) {
                window.add(begin(Stage.<T>item(polled)));
                return AGAIN;
            }
            upstreamEnded = signal == END;
            moreInput = signal.until;
            if (oldest == null || (signal == AGAIN && !ready)) {
                return signal;
            }
        }
        if (oldest == null) {
            return END;
        }
        if (ready) {
            return window.remove().resultNow();
        }
        Promise<?> failure = firstFailure.promise();
        return new Signal(Promise.<@Nullable Object>race(
                moreInput == null ? List.of(oldest, failure) : List.of(oldest, failure, moreInput)));
    }

    private Promise<?> begin(T item) throws Throwable {
        Promise<?> work = Checks.returned(start.apply(item), "The function of mapConcurrent");
        return Stage.<Promise<@Nullable Object>>item(work)
                .catchError(error -> failed.add(work) && firstFailure.resolve(error));
    }

    /** The work goes first, since it may be using the source. */
    @Override
    public Promise<?> release() {
        List<Promise<?>> stopping = new ArrayList<>();
        for (Promise<?> work; (work = window.poll()) != null; ) {
            stopping.add(Stage.abandon(work));
        }
        failed.forEach(work -> stopping.add(Stage.abandon(work)));
        return stopping.isEmpty()
                ? upstream.tryRelease()
                : Promise.<@Nullable Object>gather(stopping).finallyThen(upstream::tryRelease);
    }
}
