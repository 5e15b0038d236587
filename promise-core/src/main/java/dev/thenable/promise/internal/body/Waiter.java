package dev.thenable.promise.internal.body;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.promise.internal.kernel.AwaitTrail;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Reaction;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** {@code await} and {@code join} (A2), and the reaction of a thread that blocks in them outside any loop. */
public final class Waiter extends Reaction implements ForkJoinPool.ManagedBlocker {
    private final Thread thread = Thread.currentThread();
    private final Cell<?> promise;

    private Waiter(Cell<?> promise) {
        super(null);
        this.promise = promise;
    }

    public static <T extends @Nullable Object> T await(Cell<? extends T> promise) throws Exception {
        return Waiter.<T>awaited(outcomeOf(promise, "await()"));
    }

    /** Returns or throws an outcome as {@code await} does. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    static <T extends @Nullable Object> T awaited(Object outcome) throws Exception {
        if (outcome instanceof Failure failure) {
            AwaitTrail.addCaller(failure.error);
            throw Waiter.<Exception>sneaky(failure.error);
        }
        return Outcomes.<T>value(outcome);
    }

    public static <T extends @Nullable Object> T join(Cell<T> promise) {
        try {
            return Waiter.<T>joined(outcomeOf(promise, "join()"));
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            throw new CompletionException(interrupt);
        }
    }

    /** Returns or throws an outcome as {@code join} does. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    static <T extends @Nullable Object> T joined(Object outcome) {
        if (outcome instanceof Failure failure) {
            Throwable error = failure.error;
            AwaitTrail.addCaller(error);
            boolean unchecked = error instanceof RuntimeException || error instanceof Error;
            throw Waiter.<RuntimeException>sneaky(unchecked ? error : new CompletionException(error));
        }
        return Outcomes.<T>value(outcome);
    }

    /** Throws the very object, whatever its type (E1). */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <X extends Throwable> X sneaky(Throwable error) throws X {
        throw (X) error;
    }

    public static void refuseInHandler(String call) {
        if (Body.current() instanceof ThreadlessBody) {
            throw new IllegalStateException(call + " was reached through a call from a threadless body, which can wait"
                    + " only in its own lambda. Have the method return async(...) and await that in the body, or"
                    + " pass the body as a method reference, which keeps its thread. A for-each waits only if its"
                    + " awaitEach() is called in that lambda too.");
        }
        if (Loop.here() != null && Body.current() == null) {
            throw new IllegalStateException(call + " was called in a plain handler or task, which would block the"
                    + " loop. Wrap the code in async(...) or use then(...).");
        }
    }

    /** The compiler leaves a future's waits as they are, so moving one into the body's own lambda is no fix (B2). */
    public static void refuseFutureWait(String call) {
        if (Body.current() instanceof ThreadlessBody) {
            throw new IllegalStateException(call + " can't suspend a threadless body, and would hang its loop. Write"
                    + " await(future) in the body's own lambda, or pass the body as a method reference,"
                    + " which keeps its thread.");
        }
        refuseInHandler(call);
    }

    private static Object outcomeOf(Cell<?> promise, String call) throws InterruptedException {
        if (Body.current() instanceof ThreadedBody<?> body) {
            return body.await(promise);
        }
        refuseInHandler(call);
        StackRoom.require();
        Waiter waiter = new Waiter(promise);
        if (promise.enlist(waiter)) {
            waiter.waitUntilSettled();
        }
        return promise.outcome();
    }

    private void waitUntilSettled() throws InterruptedException {
        try {
            ForkJoinPool.managedBlock(this); // a waiting worker is replaced (P1)
        } catch (InterruptedException interrupt) {
            if (Cancellation.withdrawNow(this, null)) {
                throw interrupt;
            }
            thread.interrupt(); // the promise settled first: its outcome is returned, and the flag kept
        }
    }

    @Override
    public boolean block() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        LockSupport.park(promise);
        return isReleasable();
    }

    @Override
    public boolean isReleasable() {
        return !promise.isPending();
    }

    @Override
    public void dispatch() {
        LockSupport.unpark(thread);
    }

    /** It has no loop, so it is never queued. */
    @Override
    public @Nullable Job run(Loop here) {
        throw new AssertionError();
    }
}
