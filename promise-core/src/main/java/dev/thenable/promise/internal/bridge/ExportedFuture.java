package dev.thenable.promise.internal.bridge;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.body.Waiter;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The future of a promise, or one chained to it. On the loop that is to complete it, waiting must not block (B2). */
final class ExportedFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final @Nullable Loop loop;

    /**
     * Takes it off its promise. Null in a chained future. A dependent could do this too, but {@code from} would take
     * that for somebody who waits.
     */
    volatile @Nullable Runnable withdraw;

    ExportedFuture(@Nullable Loop loop) {
        this.loop = loop;
    }

    /** False if it was cancelled or completed from outside. */
    boolean take(Object outcome) {
        return outcome instanceof Failure failure
                ? completeExceptionally(failure.error)
                : complete(Outcomes.<T>value(outcome));
    }

    /** Completing it from outside, as a caller's timeout does, ends that caller's wait and stops no work (B3). */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = super.cancel(mayInterruptIfRunning);
        Runnable fromPromise = withdraw;
        if (cancelled && fromPromise != null) {
            fromPromise.run();
        }
        return cancelled;
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new ExportedFuture<U>(loop);
    }

    @Override
    public T join() {
        awaitOnLoop("join() of a CompletableFuture");
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        awaitOnLoop("get() of a CompletableFuture");
        return super.get();
    }

    /** A body that is cancelled here leaves the future alone, since others may share it. */
    private void awaitOnLoop(String call) {
        if (!isDone() && loop != null && loop.inLoop()) {
            Waiter.refuseFutureWait(call);
            Resolver<Boolean> done = Promise.resolver();
            var unused = whenComplete((value, error) -> done.resolve(true));
            done.promise().join();
        }
    }
}
