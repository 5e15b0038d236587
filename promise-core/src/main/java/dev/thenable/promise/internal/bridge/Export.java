package dev.thenable.promise.internal.bridge;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Reaction;
import dev.thenable.promise.internal.offload.Pools;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A foreign future as the consumer of a promise. It is completed on a loop, or else through an executor (B1). */
final class Export extends Reaction {
    private final Cell<?> promise;
    private final Predicate<Object> complete;
    private final @Nullable Executor completer;
    private final @Nullable Context context = Context.capture();

    /** Set while this thread is inside the completer's {@code execute}. */
    private @Nullable Thread submitter;

    private Export(Cell<?> promise, Predicate<Object> complete, @Nullable Loop loop, @Nullable Executor completer) {
        super(loop);
        this.promise = promise;
        this.complete = complete;
        this.completer = completer;
    }

    /**
     * Has the future completed on the loop, or off every loop if that is null. A promise that has settled does it now.
     *
     * @param complete false if the future was cancelled or completed from outside
     * @return what withdraws it, and does nothing once it has the outcome
     */
    static Runnable to(@Nullable Loop loop, Cell<?> promise, Predicate<Object> complete) {
        Object outcome = promise.peek();
        if (outcome != null) {
            promise.claim();
            var unused = complete.test(outcome);
            return () -> {};
        }
        return new Export(promise, complete, loop, loop == null ? Pools.COMPLETERS : null).attach();
    }

    /** Likewise, and always through the executor. */
    static Runnable through(Executor completer, Cell<?> promise, Predicate<Object> complete) {
        Loop loop = completer instanceof EventLoop ? Loop.behind(completer) : null;
        return new Export(promise, complete, loop, loop == null ? completer : null).attach();
    }

    private Runnable attach() {
        StackRoom.require();
        promise.attach(this);
        return () -> Cancellation.withdrawNow(this, null);
    }

    @Override
    public void dispatch() {
        if (completer == null) {
            super.dispatch();
        } else if (completer == Pools.COMPLETERS) {
            completer.execute(() -> deliver(promise.outcome()));
        } else {
            submitTo(completer);
        }
    }

    /** Dependents never run inside the call that settles (T2), even if the executor would have it so. */
    private void submitTo(Executor executor) {
        submitter = Thread.currentThread();
        try {
            executor.execute(() -> {
                if (submitter == Thread.currentThread()) {
                    Pools.COMPLETERS.execute(() -> submitFromCompleter(executor));
                } else {
                    deliver(promise.outcome());
                }
            });
        } catch (RuntimeException refused) {
            Pools.COMPLETERS.execute(() -> refuse(refused));
        } finally {
            submitter = null;
        }
    }

    private void submitFromCompleter(Executor executor) {
        try {
            executor.execute(() -> deliver(promise.outcome()));
        } catch (RuntimeException refused) {
            refuse(refused);
        }
    }

    private void refuse(RuntimeException refusal) {
        promise.unclaim(); // its own error, if it has one, has reached nobody (E3)
        var unused = complete.test(new Failure(refusal));
    }

    @Override
    public @Nullable Job run(Loop here) {
        deliver(promise.outcome());
        return null;
    }

    private void deliver(Object outcome) {
        source = null;
        Runnable completion = () -> {
            if (!complete.test(outcome)) {
                promise.unclaim();
            }
        };
        if (context == null) {
            completion.run();
        } else {
            context.run(completion);
        }
    }
}
