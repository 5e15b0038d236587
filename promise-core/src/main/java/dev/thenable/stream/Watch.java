package dev.thenable.stream;

import dev.thenable.promise.Callback;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Listener;
import org.jspecify.annotations.Nullable;

/** A callback on a promise that can be taken off again. It runs even if its loop has closed (L2). */
final class Watch {
    final Promise<?> promise;
    private final Listener<@Nullable Object> listener;

    Watch(Promise<?> promise, Callback<@Nullable Object> callback) {
        this.promise = promise;
        this.listener = new Listener<@Nullable Object>(callback);
        ((Cell<?>) promise).attach(listener);
    }

    boolean isPending() {
        return promise.state() == Promise.State.PENDING;
    }

    /**
     * Withdraws, which stops the work unless somebody else wants it (C2).
     *
     * @return false if the promise had settled, which leaves the caller with a claim on its outcome
     */
    boolean stop() {
        return isPending() && Cancellation.withdrawNow(listener, null);
    }
}
