package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Lets through as many items as a subscriber has requested. Numbers such as 3.9 are rules of Reactive Streams. */
final class Demand implements Stage {
    private final Stage upstream;
    private final AtomicLong requested = new AtomicLong();
    private volatile @Nullable Resolver<Boolean> moreRequested;

    Demand(Stage upstream) {
        this.upstream = upstream;
    }

    /** Any thread. The total stops at {@code Long.MAX_VALUE} (3.17). */
    void add(long count) {
        requested.accumulateAndGet(count, (have, more) -> have + more < 0 ? Long.MAX_VALUE : have + more);
        Resolver<Boolean> waiting = moreRequested;
        if (waiting != null) {
            waiting.resolve(true);
        }
    }

    @Override
    public Object poll() throws Throwable {
        if (requested.get() == 0) {
            Resolver<Boolean> waiting = Promise.resolver();
            moreRequested = waiting;
            return requested.get() == 0 ? new Signal(waiting.promise()) : AGAIN;
        }
        Object polled = upstream.poll();
        if (polled == null) {
            throw new NullPointerException(
                    "The stream gave a null item, which Flow forbids. Filter or map nulls before toPublisher().");
        }
        if (!(polled instanceof Signal)) {
            requested.decrementAndGet();
        }
        return polled;
    }

    @Override
    public Promise<?> release() {
        return upstream.tryRelease();
    }
}
