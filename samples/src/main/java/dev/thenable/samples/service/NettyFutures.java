package dev.thenable.samples.service;

import dev.thenable.promise.Promise;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.FutureListener;
import org.jspecify.annotations.Nullable;

/** Netty's futures as promises. */
public final class NettyFutures {
    private NettyFutures() {}

    /** Cancelling the promise only stops listening, since others may share the future, as with {@code closeFuture}. */
    public static <T extends @Nullable Object> Promise<T> fromNetty(Future<T> future) {
        return Promise.create(resolver -> {
            FutureListener<T> listener = done -> resolver.complete(done.getNow(), done.cause());
            future.addListener(listener);
            resolver.onCancel(() -> future.removeListener(listener));
        });
    }
}
