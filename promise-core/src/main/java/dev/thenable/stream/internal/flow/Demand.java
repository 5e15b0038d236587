package dev.thenable.stream.internal.flow;

import dev.thenable.stream.internal.pipeline.Operator;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import java.util.concurrent.atomic.AtomicLong;

/** Lets through as many items as a subscriber has requested. Numbers such as 3.9 are rules of Reactive Streams. */
public final class Demand extends Operator {
    private final AtomicLong requested = new AtomicLong();

    public Demand(Stage upstream) {
        super(upstream);
    }

    /** Any thread. The total stops at {@code Long.MAX_VALUE} (3.17). */
    void add(long count) {
        requested.accumulateAndGet(count, (have, more) -> have + more < 0 ? Long.MAX_VALUE : have + more);
        wake();
    }

    @Override
    public Object poll(Poll poll) throws Throwable {
        listen(poll);
        if (requested.get() == 0) {
            return WAIT;
        }
        Object polled = upstream.poll(poll);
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
