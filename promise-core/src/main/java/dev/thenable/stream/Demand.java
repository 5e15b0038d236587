package dev.thenable.stream;

import java.util.concurrent.atomic.AtomicLong;

/** Lets through as many items as a subscriber has requested. Numbers such as 3.9 are rules of Reactive Streams. */
final class Demand extends Operator {
    private final AtomicLong requested = new AtomicLong();
    private final Bell moreRequested = new Bell();

    Demand(Stage upstream) {
        super(upstream);
    }

    /** Any thread. The total stops at {@code Long.MAX_VALUE} (3.17). */
    void add(long count) {
        requested.accumulateAndGet(count, (have, more) -> have + more < 0 ? Long.MAX_VALUE : have + more);
        moreRequested.ring();
    }

    @Override
    public Object poll(Poller poller) throws Throwable {
        if (requested.get() == 0) {
            return moreRequested.await();
        }
        Object polled = upstream.poll(poller);
        if (polled == null) {
            throw new NullPointerException(
                    "The stream gave a null item, which Flow forbids. Filter or map nulls before toPublisher().");
        }
        if (!(polled instanceof Signal)) {
            requested.decrementAndGet();
        }
        return polled;
    }
}
