package dev.thenable.stream.internal.operator;

import dev.thenable.stream.internal.pipeline.Operator;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import io.vavr.CheckedPredicate;
import org.jspecify.annotations.Nullable;

/** Gives the items that pass a test. */
public final class Filtering<T extends @Nullable Object> extends Operator {
    private final CheckedPredicate<? super T> keep;

    public Filtering(Stage upstream, CheckedPredicate<? super T> keep) {
        super(upstream);
        this.keep = keep;
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        Object polled = upstream.poll(poll);
        return polled instanceof Signal || keep.test(Stage.<T>cast(polled)) ? polled : AGAIN;
    }
}
