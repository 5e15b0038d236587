package dev.thenable.stream.internal.operator;

import dev.thenable.promise.Promise;
import dev.thenable.stream.internal.pipeline.Operator;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import org.jspecify.annotations.Nullable;

/** An operator that holds items back. Its source's failure shows first as the end, and so comes after those items (S1). */
abstract class Buffering extends Operator {
    private boolean ended;
    private @Nullable Throwable failure;

    Buffering(Stage upstream) {
        super(upstream);
    }

    final @Nullable Object pollUpstream(Poll poll) {
        try {
            Object polled = ended ? END : upstream.poll(poll);
            ended = polled == END;
            return polled;
        } catch (Throwable error) {
            ended = true;
            failure = error;
            return END;
        }
    }

    /** For when it has given all that it had: the end, or else the failure. */
    final Signal end() throws Throwable {
        Throwable error = failure;
        failure = null;
        if (error != null) {
            throw error;
        }
        return END;
    }

    /** Lets go of what it holds. Is fulfilled once nothing of that uses the source any more. */
    abstract Promise<?> clear(Poll poll);

    @Override
    protected final Promise<?> release(Poll poll) {
        Promise<?> cleared = clear(poll);
        if (failure != null) {
            poll.pipeline.errors().reportUnread(failure);
        }
        return poll.releaseAfter(cleared, upstream);
    }
}
