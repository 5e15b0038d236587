package dev.thenable.stream.internal.operator;

import dev.thenable.promise.Promise;
import dev.thenable.stream.internal.pipeline.Operator;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import io.vavr.CheckedPredicate;
import org.jspecify.annotations.Nullable;

/** Ends the stream after so many items, or before one that fails a test. */
public final class Taking<T extends @Nullable Object> extends Operator {
    private final CheckedPredicate<? super T> goOn;
    private long remaining;
    private @Nullable Promise<?> released;

    public Taking(Stage upstream, long count, CheckedPredicate<? super T> goOn) {
        super(upstream);
        this.remaining = count;
        this.goOn = goOn;
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        Object polled = remaining == 0 ? END : upstream.poll(poll);
        if (polled instanceof Signal) {
            return polled;
        }
        boolean wanted = goOn.test(Stage.<T>cast(polled));
        remaining = wanted ? remaining - 1 : 0;
        if (remaining == 0) {
            // Now: the operators after it may take long to finish, and a consumer that counts may never ask for the
            // end.
            released = poll.releaseAsCleanup(upstream);
            if (poll.readsToEnd && released.state() != Promise.State.FULFILLED) {
                released.onSettled((done, error) -> {}); // the read will take the error, however late
            }
        }
        return wanted ? polled : END;
    }

    @Override
    protected Promise<?> release(Poll poll) {
        return released != null ? released : super.release(poll);
    }
}
