package dev.thenable.promise.internal.offload;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.report.ErrorReporter;
import dev.thenable.loop.internal.report.LaterChecks;
import dev.thenable.loop.internal.support.Threads;
import dev.thenable.promise.internal.kernel.Failure;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What an executor queues for a piece of {@link Blocking} work. Whoever takes the work from it finishes the promise:
 * the executor's thread, a cancellation, or the finding that the executor has dropped it. So a queue that is stuck
 * keeps no cancelled work alive.
 *
 * <p>It is a {@link ForkJoinTask} because a fork/join pool cancels those when it drops them.
 */
@SuppressWarnings("serial") // never serialised
final class QueuedWork extends ForkJoinTask<@Nullable Void> implements Runnable, LaterChecks.Check {
    private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final AtomicReference<@Nullable Blocking<?>> work;
    private final Executor executor;

    QueuedWork(Blocking<?> work, Executor executor) {
        this.work = new AtomicReference<>(work);
        this.executor = executor;
    }

    /** Throws what the executor does. */
    void submit(Loop loop) {
        if (executor instanceof ForkJoinPool pool) {
            WorkerTurns.of(pool).startWhole(this, this::fail, pool);
            return;
        }
        executor.execute(this);
        if (executor instanceof ExecutorService && isNeeded()) {
            loop.laterChecks().add(this, RECHECK_NANOS); // its shutdownNow tells nobody but the caller
        }
    }

    /** False if somebody else has taken the work. */
    boolean withdraw() {
        boolean inTime = work.getAndSet(null) != null;
        if (inTime && executor instanceof BlockingPool pool) {
            pool.withdraw(this);
        }
        return inTime;
    }

    @Override
    public void run() {
        Blocking<?> taken = work.getAndSet(null);
        try {
            if (taken != null) {
                taken.runWork();
            }
        } finally {
            quietlyComplete(); // an executor's afterExecute may wait for any task that is a Future
        }
    }

    @Override
    protected boolean exec() {
        run();
        return true;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        fail(Offloaded.droppedByExecutor());
        return super.cancel(mayInterruptIfRunning);
    }

    void fail(Throwable error) {
        Blocking<?> taken = work.get();
        if (taken != null && withdraw()) {
            taken.finishWork(new Failure(error));
        }
    }

    @Override
    public boolean isNeeded() {
        return work.get() != null;
    }

    @Override
    public void run(ErrorReporter errors) {
        Blocking<?> queued = work.get();
        if (Threads.hasTerminated(executor)) {
            cancel(false);
        } else if (queued != null) {
            queued.loop().laterChecks().add(this, RECHECK_NANOS);
        }
    }

    @Override
    public @Nullable Void getRawResult() {
        return null;
    }

    @Override
    protected void setRawResult(@Nullable Void value) {}
}
