package dev.thenable.promise.internal.bridge;

import dev.thenable.loop.internal.report.ErrorReporter;
import dev.thenable.loop.internal.report.LaterChecks;
import dev.thenable.promise.Promise;
import io.vavr.control.Try;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gets the outcome of a Vavr future. That calls its listeners through its executor, and so never if this has been shut
 * down, as a pool is before its last tasks have finished. So the future is also looked at, now and once a second.
 */
final class VavrListener implements LaterChecks.Check {
    private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final io.vavr.concurrent.Future<?> future;
    private final ForeignFuture listener;

    private VavrListener(io.vavr.concurrent.Future<?> future, ForeignFuture listener) {
        this.future = future;
        this.listener = listener;
    }

    /** Each call starts the looking anew, since that ends when the earlier callers have left. */
    static <T extends @Nullable Object> Promise<T> promiseOf(io.vavr.concurrent.Future<? extends T> future) {
        ForeignFuture.Imported<T> promise = ForeignFuture.<T>promiseOf(future, listener -> {
            if (!future.isCompleted()) {
                future.onComplete(result -> complete(listener, result));
            }
        });
        VavrListener poller = new VavrListener(future, promise.listener());
        promise.listener().poller = poller;
        poller.look();
        return promise;
    }

    private static void complete(ForeignFuture listener, Try<?> result) {
        listener.complete(result.getOrNull(), result.isFailure() ? result.getCause() : null);
    }

    private void look() {
        future.getValue().forEach(result -> complete(listener, result));
        if (isNeeded() && future.executor() != ForkJoinPool.commonPool()) {
            listener.loop().laterChecks().add(this, RECHECK_NANOS);
        }
    }

    @Override
    public boolean isNeeded() {
        return listener.poller == this && listener.isPending() && listener.isWanted();
    }

    @Override
    public void run(ErrorReporter errors) {
        look();
    }
}
