package dev.thenable.stream.internal.pipeline;

import dev.thenable.promise.Promise;

/** A stage that reads one other. */
public abstract class Operator extends Stage {
    protected final Stage upstream;

    protected Operator(Stage upstream) {
        this.upstream = upstream;
    }

    @Override
    protected Promise<?> release(Poll poll) {
        return poll.release(upstream);
    }
}
