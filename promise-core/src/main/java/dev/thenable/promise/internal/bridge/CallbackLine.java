package dev.thenable.promise.internal.bridge;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.Threads;
import dev.thenable.promise.internal.offload.Pools;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs the callbacks and completes the futures of callers outside any loop: one at a time and in order, as the one I/O
 * thread of a callback library would. They may block, so another thread takes over the rest when one does (B1).
 */
final class CallbackLine implements Executor {
    static final CallbackLine SHARED = new CallbackLine();

    /** Looks are counted in place of time, so that a pause of the whole JVM looks like no block. */
    private static final long NANOS_BETWEEN_LOOKS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final int LOOKS_WHILE_BLOCKED = 3;

    /** A callback that computes keeps its place far longer. It may be spinning for one that is behind it. */
    private static final int LOOKS_WHILE_BUSY = 250;

    private static final int LOOKS_WHILE_IDLE = 100;

    // Guarded by this.
    private final ArrayDeque<Runnable> queue = new ArrayDeque<>();
    private @Nullable Runner runner;
    private boolean watched;
    private long started;

    private CallbackLine() {}

    /** Never throws, since the caller is in the middle of settling a promise. */
    @Override
    public void execute(Runnable callback) {
        Runner first = null;
        boolean watch;
        synchronized (this) {
            queue.add(callback);
            watch = runner != null && !watched;
            watched |= watch;
            if (runner == null) {
                runner = first = new Runner();
            }
        }
        if (first != null) {
            start(first);
        }
        if (watch) {
            startWatching();
        }
    }

    private static void start(Runner next) {
        try {
            Pools.COMPLETERS.execute(next);
        } catch (Throwable noThread) {
            Loop.shared().report(noThread);
            Loop.shared().post(Job.of(next)); // better there than never; the pool has kept it too
        }
    }

    private void startWatching() {
        try {
            Pools.COMPLETERS.execute(this::watch);
        } catch (Throwable noThread) {
            // The pool has kept it, for the next thread that it gets.
        }
    }

    /** Runs callbacks until there are none, or it has been replaced. */
    private final class Runner implements Runnable {
        /** Guarded by the line. */
        @Nullable
        Thread thread;

        @Override
        public void run() {
            for (Runnable callback; (callback = next()) != null; ) {
                try {
                    callback.run();
                } catch (Throwable error) {
                    Loop.shared().report(error);
                }
                Threads.clearInterrupt();
            }
        }

        private @Nullable Runnable next() {
            synchronized (CallbackLine.this) {
                if (runner != this || (thread != null && thread != Thread.currentThread())) {
                    return null;
                }
                thread = Thread.currentThread();
                started++;
                runner = queue.isEmpty() ? null : this;
                return queue.poll();
            }
        }
    }

    private void watch() {
        long last = -1;
        int blocked = 0;
        for (int unchanged = 0; ; unchanged++) {
            Threads.clearInterrupt(); // one that was meant for a callback would end every pause at once
            LockSupport.parkNanos(NANOS_BETWEEN_LOOKS);
            Thread inTheWay;
            synchronized (this) {
                if (started != last) {
                    last = started;
                    unchanged = blocked = 0;
                }
                if (queue.isEmpty() && unchanged >= LOOKS_WHILE_IDLE) {
                    watched = false;
                    return;
                }
                inTheWay = queue.isEmpty() || runner == null ? null : runner.thread;
            }
            if (inTheWay != null && unchanged > 0) {
                blocked = isBlocked(inTheWay) ? blocked + 1 : 0;
                if (blocked >= LOOKS_WHILE_BLOCKED || unchanged >= LOOKS_WHILE_BUSY) {
                    takeOverIfStillAt(last);
                }
            }
        }
    }

    /** A thread that waits in a system call, as for a socket, counts as runnable. */
    private static boolean isBlocked(Thread thread) {
        if (thread.getState() != Thread.State.RUNNABLE) {
            return true;
        }
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 0
                && stack[0].isNativeMethod()
                && stack[0].getClassName().matches("(sun\\.nio|java\\.(io|net))\\..*|java.lang.Process.*");
    }

    private void takeOverIfStillAt(long callback) {
        Runner next = new Runner();
        synchronized (this) {
            if (started != callback) {
                return;
            }
            runner = next;
        }
        start(next);
    }
}
