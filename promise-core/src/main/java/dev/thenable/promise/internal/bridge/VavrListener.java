package dev.thenable.promise.internal.bridge;

import dev.thenable.loop.internal.report.ErrorReporter;
import dev.thenable.loop.internal.report.LaterChecks;
import io.vavr.control.Try;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;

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

    static void attach(io.vavr.concurrent.Future<?> future, ForeignFuture listener) {
        VavrListener watch = new VavrListener(future, listener);
        if (!future.isCompleted()) {
            future.onComplete(watch::complete);
        }
        watch.look();
    }

    private void complete(Try<?> result) {
        listener.complete(result.getOrNull(), result.isFailure() ? result.getCause() : null);
    }

    private void look() {
        future.getValue().forEach(this::complete);
        if (isNeeded() && future.executor() != ForkJoinPool.commonPool()) {
            listener.loop().laterChecks().add(this, RECHECK_NANOS);
        }
    }

    @Override
    public boolean isNeeded() {
        return listener.isPending() && listener.isWanted();
    }

    @Override
    public void run(ErrorReporter errors) {
        look();
    }
}
