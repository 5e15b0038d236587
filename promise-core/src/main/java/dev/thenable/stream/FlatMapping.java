package dev.thenable.stream;

import dev.thenable.promise.Promise;
import io.vavr.CheckedFunction1;
import org.jspecify.annotations.Nullable;

/** The operator behind {@link AsyncStream#flatMap}. Each inner stream is released before the next item is read. */
final class FlatMapping<T extends @Nullable Object> implements Stage {
    private final Stage upstream;
    private final CheckedFunction1<? super T, ? extends AsyncStream<?>> fn;
    private @Nullable Stage inner;

    /** The release of the last inner stream, until its outcome has been seen. */
    private @Nullable Promise<?> releasing;

    FlatMapping(Stage upstream, CheckedFunction1<? super T, ? extends AsyncStream<?>> fn) {
        this.upstream = upstream;
        this.fn = fn;
    }

    @Override
    public @Nullable Object poll(Poller poller) throws Throwable {
        if (inner == null) {
            Signal opened = openNext(poller);
            if (inner == null || poller.pipeline.isStopped()) {
                return opened;
            }
        }
        Stage current = inner;
        Object polled = current.poll(poller);
        if (polled != END) {
            return polled;
        }
        inner = null;
        releasing = current.releaseAsCleanup(poller.depth);
        // With an AGAIN from each, streams inside streams would take quadratic time.
        return poller.pipeline.isStopped() ? AGAIN : openNext(poller);
    }

    private Signal openNext(Poller poller) throws Throwable {
        Promise<?> release = releasing;
        if (release != null) {
            if (release.state() == Promise.State.PENDING) {
                // If the read withdraws, a shield that could reject would be reported as unhandled (E3).
                return new Signal(release.settled().shield());
            }
            releasing = null;
            var unused = Stage.isReady(release);
        }
        Object polled = upstream.poll(poller);
        if (polled instanceof Signal signal) {
            return signal;
        }
        AsyncStream<?> stream = fn.apply(poller.<T>use(polled));
        if (stream == null) {
            throw new IllegalStateException("The function of flatMap returned null."
                    + " Return a stream, such as AsyncStream.from(List.of()) for no items.");
        }
        inner = stream.handOverTo(poller.pipeline);
        return AGAIN;
    }

    /** The inner stream goes first, since it may be using the source. */
    @Override
    public Promise<?> release(int depth) {
        Promise<?> first = inner != null ? inner.tryRelease(depth) : releasing;
        inner = null;
        if (first == null || first.state() == Promise.State.FULFILLED) {
            return upstream.tryRelease(depth);
        }
        Releases both = new Releases();
        both.add(first);
        return first.settled().finallyThen(() -> {
            both.add(upstream.tryRelease(0));
            return both.all();
        });
    }
}
