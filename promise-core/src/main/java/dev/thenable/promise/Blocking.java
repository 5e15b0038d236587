package dev.thenable.promise;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One piece of work on an executor's thread, which cancelling interrupts (C3). */
final class Blocking<T extends @Nullable Object> extends Offloaded<T> {
    /** Keeps an interrupt from reaching the thread's next task. */
    private final Object lock = new Object();

    /** Whoever takes it finishes the promise. Guarded by the lock, like the other two. */
    private @Nullable Work<?> work;

    private @Nullable Thread runner;
    private boolean interrupted;

    private Blocking(Work<?> work) {
        this.work = work;
    }

    static <T extends @Nullable Object> Promise<T> start(Work<?> work, Executor executor) {
        Blocking<T> promise = new Blocking<>(work);
        try {
            executor.execute(promise::runWork);
        } catch (Throwable refused) {
            if (promise.takeWork(null) != null) {
                promise.finishWork(new Failure(refused));
            }
        }
        return promise;
    }

    private @Nullable Work<?> takeWork(@Nullable Thread thread) {
        synchronized (lock) {
            Work<?> taken = work;
            work = null;
            if (taken != null) {
                runner = thread;
            }
            return taken;
        }
    }

    private void runWork() {
        Work<?> taken = takeWork(Thread.currentThread());
        if (taken != null) {
            runAsCaller(() -> {
                Object outcome = isStopped() ? Outcomes.NULL : Outcomes.ofCall(taken);
                leaveThread();
                finishWork(outcome);
            });
        }
    }

    private void leaveThread() {
        synchronized (lock) {
            runner = null;
            if (interrupted) {
                Thread.interrupted();
            }
        }
    }

    @Override
    void stop(Cancellation walk, Ending ending) {
        if (takeWork(null) != null) {
            finishWork(Outcomes.NULL);
            return;
        }
        synchronized (lock) {
            if (runner != null) {
                interrupted = true;
                runner.interrupt();
            }
        }
    }
}
