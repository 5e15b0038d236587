package dev.thenable.promise.internal.bridge;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.body.Waiter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A future that a loop is to complete, or one chained to it. On that loop, waiting for it must not block (B2). */
final class LoopFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final Loop loop;

    LoopFuture(Loop loop) {
        this.loop = loop;
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new LoopFuture<U>(loop);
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
        if (!isDone() && loop.inLoop()) {
            Waiter.refuseFutureWait(call);
            Resolver<Boolean> done = Promise.resolver();
            var unused = whenComplete((value, error) -> done.resolve(true));
            done.promise().join();
        }
    }
}
