package dev.thenable.guava;

import com.google.common.util.concurrent.AbstractFuture;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Shows a promise's {@link CompletableFuture} as a Guava future, and so keeps its rules for threads and cancelling. */
final class ExportedFuture<T extends @Nullable Object> extends AbstractFuture<T> {
    private final CompletableFuture<? extends T> source;

    private ExportedFuture(CompletableFuture<? extends T> source) {
        this.source = source;
    }

    static <T extends @Nullable Object> ExportedFuture<T> of(CompletableFuture<? extends T> source) {
        ExportedFuture<T> future = new ExportedFuture<>(source);
        var unused = source.whenComplete(future::settle);
        return future;
    }

    private void settle(T value, @Nullable Throwable error) {
        if (error == null) {
            set(value);
        } else if (error instanceof CancellationException) {
            cancel(false);
        } else {
            setException(error);
        }
    }

    @Override
    protected void afterDone() {
        if (isCancelled()) {
            source.cancel(false);
        }
    }

    /** Waits on the source first, which does not block the loop that is to complete it. */
    @Override
    public T get() throws InterruptedException, ExecutionException {
        try {
            source.get();
        } catch (ExecutionException | CancellationException failed) {
            if (!source.isDone()) {
                throw failed; // the waiting body was cancelled, not the future
            }
        }
        return super.get();
    }
}
