package dev.thenable.promise.internal.offload;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.Threads;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;

/** One piece of work on an executor's thread, which cancelling leaves alone unless it is interruptible (C3). */
public final class Blocking<T extends @Nullable Object> extends Offloaded<T> {
    /** Keeps an interrupt from reaching the thread's next task. */
    private final Object lock = new Object();

    /** For whoever takes this promise out of the queue. */
    private @Nullable Work<?> work;

    /** Null once finished, since it leads to the executor. Any thread may read it. */
    private @Nullable QueuedWork queued;

    // Guarded by the lock.
    private @Nullable Thread runner;
    private boolean interrupted;

    private final boolean interruptible;

    /** {@code compute} of a single piece of work is {@code blocking} on a fork/join pool. */
    private final boolean computes;

    private Blocking(Work<?> work, boolean interruptible, boolean computes) {
        super(!interruptible);
        this.computes = computes;
        this.work = work;
        this.interruptible = interruptible;
    }

    public static <T extends @Nullable Object> Promise<T> start(Work<?> work, Executor executor) {
        return start(work, executor, false);
    }

    public static <T extends @Nullable Object> Promise<T> startInterruptibly(Work<?> work, Executor executor) {
        return start(work, executor, true);
    }

    private static <T extends @Nullable Object> Promise<T> start(
            Work<?> work, Executor executor, boolean interruptible) {

        Blocking<T> promise = new Blocking<>(work, interruptible, executor instanceof ForkJoinPool);
        QueuedWork queued = new QueuedWork(promise, executor);
        promise.queued = queued;
        promise.submit(() -> {
            try {
                queued.submit(promise.loop());
            } catch (Throwable refused) {
                queued.fail(refused);
            }
        });

        return promise;
    }

    void runWork() {
        Work<?> taken = present(work);
        synchronized (lock) {
            runner = Thread.currentThread();
        }
        runAsCaller(() -> {
            Object outcome = isStopped() ? Outcomes.NULL : Outcomes.ofCall(taken);
            // Interrupted work fails in ways of its own, such as with an SQLException. That is no news.
            finishWork(leaveThread() && outcome instanceof Failure ? Outcomes.NULL : outcome);
        });
    }

    /** Returns whether it was interrupted. */
    private boolean leaveThread() {
        synchronized (lock) {
            runner = null;
            if (interrupted) {
                Threads.clearInterrupt();
            }
            return interrupted;
        }
    }

    @Override
    void finishWork(Object outcome) {
        work = null;
        queued = null;
        super.finishWork(outcome);
    }

    @Override
    String kind() {
        return computes ? "compute" : "blocking";
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        QueuedWork waiting = queued;
        if (waiting != null && waiting.withdraw()) {
            finishWork(Outcomes.NULL);
            return;
        }
        synchronized (lock) {
            if (interruptible && runner != null) {
                interrupted = true;
                runner.interrupt();
            }
        }
        reportIfOverdue(stopped);
    }
}
