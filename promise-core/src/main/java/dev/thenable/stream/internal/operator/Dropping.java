package dev.thenable.stream.internal.operator;

import dev.thenable.stream.internal.pipeline.Operator;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import org.jspecify.annotations.Nullable;

/** Leaves out the first items. */
public final class Dropping extends Operator {
    private long remaining;

    public Dropping(Stage upstream, long count) {
        super(upstream);
        this.remaining = count;
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        Object polled = upstream.poll(poll);
        if (remaining == 0 || polled instanceof Signal) {
            return polled;
        }
        remaining--;
        return AGAIN;
    }
}
