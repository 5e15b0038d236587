package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Callback;
import org.jspecify.annotations.Nullable;

/** The end of a chain: hands the outcome to a callback. What that throws is reported (E4). */
public final class Listener<T extends @Nullable Object> extends Reaction {
    private final Callback<? super T> callback;

    public Listener(Callback<? super T> callback) {
        super(Loop.current());
        this.callback = callback;
    }

    @Override
    public @Nullable Job run(Loop here) {
        Object outcome = takeSource().outcome();
        try {
            if (outcome instanceof Failure failure) {
                callback.accept(null, failure.error);
            } else {
                callback.accept(Outcomes.<T>value(outcome), null);
            }
        } catch (Throwable error) {
            loop().report(error);
        }
        return null;
    }
}
