package dev.thenable.promise.internal.offload;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Threads;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A pool for work that may block. It takes an idle thread, else starts one, and queues only when it has all
 * it may have. A {@code ThreadPoolExecutor} can't be set up like that, nor let go of a queued task in constant time.
 */
final class BlockingPool implements Executor {
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final String namePrefix;
    private final int maxThreads;

    // Guarded by this. A monitor, because a virtual thread that parks on a lock with a deep stack overflows.
    private final Set<Runnable> queue = new LinkedHashSet<>();
    private int threads;

    /** Threads that will look at the queue before they do anything else. */
    private int idle;

    private int started;

    BlockingPool(String namePrefix, int maxThreads) {
        this.namePrefix = namePrefix;
        this.maxThreads = maxThreads;
    }

    @Override
    public void execute(Runnable task) {
        int number = enqueue(task);
        if (number != 0) {
            try {
                Threads.service(namePrefix + number, this::work).start();
            } catch (Throwable noThread) {
                forgetThread();
                throw noThread;
            }
        }
    }

    /** Returns the number of the thread to start, or 0 for none. */
    private synchronized int enqueue(Runnable task) {
        queue.add(task);
        if (idle >= queue.size() || threads == maxThreads) {
            notify();
            return 0;
        }
        threads++;
        idle++;
        started = started % Integer.MAX_VALUE + 1;
        return started;
    }

    private synchronized void forgetThread() {
        threads--;
        idle--;
    }

    synchronized void withdraw(Runnable task) {
        queue.remove(task);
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
    private synchronized @Nullable Runnable take(boolean wasBusy) {
        idle += wasBusy ? 1 : 0;
        long deadline = Clock.REAL.after(IDLE_NANOS);
        for (long left; queue.isEmpty() && (left = Clock.REAL.until(deadline)) > 0; ) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException meantForATask) {
                // That task has returned.
            }
        }
        if (queue.isEmpty()) {
            forgetThread();
            return null;
        }
        idle--;
        Runnable task = queue.iterator().next();
        queue.remove(task);
        return task;
    }
}
