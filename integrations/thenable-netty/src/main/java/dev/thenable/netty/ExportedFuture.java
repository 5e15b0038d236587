package dev.thenable.netty;

import io.netty.util.concurrent.DefaultPromise;
import io.netty.util.concurrent.EventExecutor;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A future of Netty's that repeats the outcome of a promise's {@code CompletableFuture}. */
final class ExportedFuture<T extends @Nullable Object> extends DefaultPromise<T> {
    private final CompletableFuture<? extends T> source;

    private ExportedFuture(CompletableFuture<? extends T> source, EventExecutor executor) {
        super(executor);
        this.source = source;
    }

    static <T extends @Nullable Object> ExportedFuture<T> of(
            CompletableFuture<? extends T> source, EventExecutor executor) {
        var future = new ExportedFuture<T>(source, executor);
        var unused =
                source.handle((value, error) -> error == null ? future.trySuccess(value) : future.tryFailure(error));
        return future;
    }

    /** The source decides a race with the outcome, so an error is either received or reported. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return isCancellable() && source.cancel(mayInterruptIfRunning);
    }
}
