package dev.thenable.promise.internal.offload;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Threads;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The pool behind {@code Promise.blocking}. It takes an idle thread, else starts one, and queues only when it has all
 * it may have. A {@code ThreadPoolExecutor} can't be set up like that, nor let go of a queued task in constant time.
 */
final class BlockingPool implements Executor {
    private static final int MAX_THREADS = 512;
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** Guards the fields below. */
    private final ReentrantLock lock = new ReentrantLock();

    private final Condition queued = lock.newCondition();
    private final Set<Runnable> queue = new LinkedHashSet<>();
    private int threads;

    /** Threads that will look at the queue before they do anything else. */
    private int idle;

    private int started;

    @Override
    public void execute(Runnable task) {
        int number;
        lock.lock();
        try {
            queue.add(task);
            if (idle >= queue.size() || threads == MAX_THREADS) {
                queued.signal();
                return;
            }
            threads++;
            idle++;
            number = ++started;
        } finally {
            lock.unlock();
        }
        startThread(number, task);
    }

    private void startThread(int number, Runnable task) {
        try {
            Threads.service("thenable-blocking-" + number, this::work).start();
        } catch (Throwable noThread) {
            locked(() -> {
                threads--;
                idle--;
                queue.remove(task);
            });
            throw noThread;
        }
    }

    void withdraw(Runnable task) {
        locked(() -> queue.remove(task));
    }

    private void work() {
        for (boolean wasBusy = false; runNext(wasBusy); ) {
            wasBusy = true;
        }
    }

    /** A method of its own, so that an idle thread's stack holds no task. */
    private boolean runNext(boolean wasBusy) {
        Runnable task = take(wasBusy);
        if (task == null) {
            return false;
        }
        Threads.clearInterrupt();
        try {
            task.run();
        } catch (Throwable outOfMemory) {
            Loop.shared().report(outOfMemory); // the work's own errors go to its promise
        }
        return true;
    }

    /** Null once the thread has been idle for long enough, and no longer counts. */
    private @Nullable Runnable take(boolean wasBusy) {
        lock.lock();
        try {
            idle += wasBusy ? 1 : 0;
            long deadline = Clock.REAL.after(IDLE_NANOS);
            for (long left; queue.isEmpty() && (left = Clock.REAL.until(deadline)) > 0; ) {
                awaitTask(left);
            }
            idle--;
            if (queue.isEmpty()) {
                threads--;
                return null;
            }
            Runnable task = queue.iterator().next();
            queue.remove(task);
            return task;
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // the caller loops
    private void awaitTask(long nanos) {
        try {
            queued.awaitNanos(nanos);
        } catch (InterruptedException | OutOfMemoryError notMeantForThePool) {
            // The caller looks at the queue again.
        }
    }

    private void locked(Runnable change) {
        lock.lock();
        try {
            change.run();
        } finally {
            lock.unlock();
        }
    }
}
