package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Callback;
import org.jspecify.annotations.Nullable;

/** The end of a chain: hands the outcome to a callback. What that throws is reported (E4). */
public final class Listener<T extends @Nullable Object> extends Reaction {
    private final Callback<? super T> callback;

    public Listener(Callback<? super T> callback) {
        this(Loop.current(), callback);
    }

    public Listener(Loop loop, Callback<? super T> callback) {
        super(loop);
        this.callback = callback;
    }

    @Override
    public @Nullable Job run(Loop here) {
        Listener.<T>call(callback, takeSource().outcome(), loop());
        return null;
    }

    public static <T extends @Nullable Object> void call(Callback<? super T> callback, Object outcome, Loop reportTo) {
        try {
            if (outcome instanceof Failure failure) {
                callback.accept(null, failure.error);
            } else {
                callback.accept(Outcomes.<T>value(outcome), null);
            }
        } catch (Throwable error) {
            reportTo.report(error);
        }
    }
}
