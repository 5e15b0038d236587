package dev.thenable.promise.internal.bridge;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Reaction;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A foreign future or a callback as the consumer of a promise. It is completed on a loop, or else through an executor (B1). */
final class Export extends Reaction {
    /** Null once delivered, since the future keeps this alive. */
    private @Nullable Cell<?> promise;

    private final Predicate<Object> complete;
    private final @Nullable Executor completer;

    /** Entered even if empty, since an executor may bring along that of the thread that settles (T5). */
    private final Context context = Objects.requireNonNullElse(Context.capture(), Context.EMPTY);

    /** Set while this thread is inside the completer's {@code execute}. */
    private @Nullable Thread submitter;

    /** Guarded by this. */
    private boolean completing;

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
        if (!promise.isPending()) {
            var unused = complete.test(promise.claim());
            return () -> {};
        }
        return new Export(promise, complete, loop, loop == null ? CallbackLine.SHARED : null).attach();
    }

    /** Likewise, and always through the executor. */
    static Runnable through(Executor completer, Cell<?> promise, Predicate<Object> complete) {
        Loop loop = completer instanceof EventLoop ? Loop.behind(completer) : null;
        return new Export(promise, complete, loop, loop == null ? completer : null).attach();
    }

    private Runnable attach() {
        StackRoom.require();
        present(promise).attach(this);
        return () -> Cancellation.withdrawNow(this, null);
    }

    @Override
    protected boolean keepsOrderOffLoop() {
        return completer != null;
    }

    /** Throws nothing that an executor does, or the promise's other consumers would never run. */
    @Override
    public void dispatch() {
        if (completer == null) {
            super.dispatch();
        } else if (completer == CallbackLine.SHARED) {
            CallbackLine.SHARED.execute(this::deliverOnce);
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
                    CallbackLine.SHARED.execute(() -> submitFromCompleter(executor));
                } else {
                    deliverOnce();
                }
            });
        } catch (Throwable refused) { // an Error too: a pool that can't start a thread throws OutOfMemoryError
            CallbackLine.SHARED.execute(() -> refuse(refused));
        } finally {
            submitter = null;
        }
    }

    private void submitFromCompleter(Executor executor) {
        try {
            executor.execute(this::deliverOnce);
        } catch (Throwable refused) {
            refuse(refused);
        }
    }

    private void refuse(Throwable refusal) {
        if (isFirstToComplete()) {
            takePromise().unclaim(); // nobody has received its error, so that is reported
            var unused = complete.test(new Failure(refusal));
        }
    }

    private void deliverOnce() {
        if (isFirstToComplete()) {
            deliver();
        }
    }

    /** A pool that throws for want of a thread may keep the task all the same, and run it later. */
    private synchronized boolean isFirstToComplete() {
        boolean first = !completing;
        completing = true;
        return first;
    }

    @Override
    public @Nullable Job run(Loop here) {
        deliver();
        return null;
    }

    private Cell<?> takePromise() {
        Cell<?> settled = present(promise);
        source = promise = null;
        return settled;
    }

    private void deliver() {
        Cell<?> settled = takePromise();
        Runnable completion = () -> {
            if (!complete.test(settled.outcome())) {
                settled.unclaim();
            }
        };
        context.runWithoutFail(completion, error -> Loop.current().report(error));
    }
}
