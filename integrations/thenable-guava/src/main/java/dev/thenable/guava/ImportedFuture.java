package dev.thenable.guava;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;

import com.google.common.collect.MapMaker;
import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a Guava future in {@code Promise.from}, which counts the promises that wait on it. They all share one, since
 * Guava cannot remove a listener, and a slow future would collect one for each caller that timed out.
 */
final class ImportedFuture<T extends @Nullable Object> extends CompletableFuture<T> implements FutureCallback<T> {
    /** By identity. Only a future keeps its listener alive, so one that is abandoned can be collected. */
    private static final ConcurrentMap<ListenableFuture<?>, ImportedFuture<?>> LISTENERS =
            new MapMaker().weakKeys().weakValues().makeMap();

    private final ListenableFuture<T> source;
    private volatile boolean mayCancel;

    private ImportedFuture(ListenableFuture<T> source) {
        this.source = source;
    }

    @SuppressWarnings("unchecked") // a listener has the type of its key
    static <T extends @Nullable Object> ImportedFuture<T> of(ListenableFuture<T> source) {
        ImportedFuture<T> created = new ImportedFuture<>(source);
        ImportedFuture<?> known = source.isDone() ? null : LISTENERS.putIfAbsent(source, created);
        if (known != null) {
            return (ImportedFuture<T>) known;
        }
        Futures.addCallback(source, created, directExecutor());
        return created;
    }

    ImportedFuture<T> allowCancel() {
        mayCancel = true;
        return this;
    }

    /** Called when the last promise has left. gRPC ends its call only if the argument is true, which it is. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return mayCancel && source.cancel(mayInterruptIfRunning);
    }

    @Override
    public void onSuccess(T value) {
        LISTENERS.remove(source, this);
        complete(value);
    }

    @Override
    public void onFailure(Throwable error) {
        LISTENERS.remove(source, this);
        completeExceptionally(error);
    }
}
