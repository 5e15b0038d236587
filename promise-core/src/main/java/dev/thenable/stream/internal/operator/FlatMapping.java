package dev.thenable.stream.internal.operator;

import dev.thenable.promise.Promise;
import dev.thenable.stream.internal.pipeline.Awaited;
import dev.thenable.stream.internal.pipeline.Operator;
import dev.thenable.stream.internal.pipeline.Pipeline;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import org.jspecify.annotations.Nullable;

/** Gives the items of a stream for each item. Each inner stream is released before the next item is read. */
public final class FlatMapping<T extends @Nullable Object> extends Operator {
    /** Makes an item's stream, and hands its stages over to the pipeline. */
    public interface Opener<T extends @Nullable Object> {
        Stage open(T item, Pipeline taker) throws Throwable;
    }

    private final Opener<T> opener;
    private @Nullable Stage inner;

    /** The release of the last inner stream, until its outcome has been seen. */
    private @Nullable Promise<?> releasing;

    private @Nullable Awaited released;

    public FlatMapping(Stage upstream, Opener<T> opener) {
        super(upstream);
        this.opener = opener;
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        if (inner == null) {
            Signal opened = openNext(poll);
            if (inner == null || poll.pipeline.isStopped()) {
                return opened;
            }
        }
        Stage current = inner;
        Object polled = current.poll(poll);
        if (polled != END) {
            return polled;
        }
        inner = null;
        Promise<?> release = poll.releaseAsCleanup(current);
        if (release.state() != Promise.State.FULFILLED) {
            releasing = release;
            released = new Awaited(release, done -> wake());
        }
        // With an AGAIN from each, streams inside streams would take quadratic time.
        return poll.pipeline.isStopped() ? AGAIN : openNext(poll);
    }

    private Signal openNext(Poll poll) throws Throwable {
        Awaited release = released;
        if (release != null) {
            listen(poll);
            if (release.isPending()) {
                return WAIT;
            }
            released = null;
            releasing = null;
            var unused = release.take(poll);
        }
        Object polled = upstream.poll(poll);
        if (polled instanceof Signal signal) {
            return signal;
        }
        inner = opener.open(poll.<T>use(polled), poll.pipeline);
        return AGAIN;
    }

    /** The inner stream goes first, since it may be using the source. */
    @Override
    protected Promise<?> release(Poll poll) {
        Promise<?> first = inner != null ? poll.release(inner) : releasing;
        inner = null;
        return first == null ? super.release(poll) : poll.releaseAfter(first, upstream);
    }
}
