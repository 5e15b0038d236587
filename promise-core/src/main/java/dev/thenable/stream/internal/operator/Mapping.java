package dev.thenable.stream.internal.operator;

import dev.thenable.stream.internal.pipeline.Operator;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import io.vavr.CheckedFunction1;
import org.jspecify.annotations.Nullable;

/** Gives what a function makes of each item. */
public final class Mapping<T extends @Nullable Object> extends Operator {
    private final CheckedFunction1<? super T, ?> fn;

    public Mapping(Stage upstream, CheckedFunction1<? super T, ?> fn) {
        super(upstream);
        this.fn = fn;
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        Object polled = upstream.poll(poll);
        return polled instanceof Signal ? polled : fn.apply(poll.<T>use(polled));
    }
}
