package dev.thenable.netty;

import dev.thenable.promise.Resolver;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.GenericFutureListener;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** Passes a future's outcome to a resolver. */
final class Listener<T extends @Nullable Object> implements GenericFutureListener<Future<Object>> {
    private final Future<? extends T> future;
    private final Resolver<T> resolver;
    private final Reference<Listener<?>> watched = new WeakReference<>(this);

    Listener(Future<? extends T> future, Resolver<T> resolver) {
        this.future = future;
        this.resolver = resolver;
    }

    void start() {
        if (future.isDone()) {
            settle();
            return;
        }
        resolver.onCancel(this::stop);
        MissedCompletions.watch(watched);
        future.addListener(this);
    }

    private void stop() {
        MissedCompletions.forget(watched);
        future.removeListener(this);
    }

    @Override
    public void operationComplete(Future<Object> done) {
        settleIfDone();
    }

    void settleIfDone() {
        if (future.isDone()) {
            MissedCompletions.forget(watched);
            settle();
        }
    }

    private void settle() {
        resolver.complete(future.getNow(), future.cause());
    }
}
