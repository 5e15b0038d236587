package dev.thenable.loop.internal;

import static java.time.Duration.ofNanos;

import java.util.concurrent.locks.LockSupport;

/**
 * Reports code that holds a loop too long (E5). It samples a counter that the loop keeps anyway, so a busy loop pays
 * nothing, and it rests while the loop sleeps.
 */
final class Watchdog {
    /** Counting samples, and not time, keeps a pause of the whole JVM from looking like a stall. */
    private static final int SAMPLES = 8;

    private final Loop loop;
    private final long thresholdNanos;
    private final Thread thread;
    private volatile boolean resting;
    private volatile boolean stopped;

    Watchdog(Loop loop, String loopName, long thresholdNanos) {
        this.loop = loop;
        this.thresholdNanos = thresholdNanos;
        this.thread = Threads.daemon(loopName + "-watchdog", this::watch);
    }

    void start() {
        thread.start();
    }

    /** After the loop has said that it is awake. */
    void rouse() {
        if (resting) {
            resting = false;
            LockSupport.unpark(thread);
        }
    }

    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    boolean isCurrentThread() {
        return Thread.currentThread() == thread;
    }

    void join() {
        Threads.join(thread);
    }

    private void watch() {
        int seen = loop.microtasks.progress();
        long unchanged = 0;
        while (pause()) {
            int progress = loop.microtasks.progress();
            if (progress != seen) {
                seen = progress;
                unchanged = 0;
            } else if (loop.isAsleep()) {
                unchanged = 0;
                rest();
            } else if (++unchanged == SAMPLES) {
                report(seen);
            }
        }
    }

    /** False once stopped. */
    private boolean pause() {
        long end = Clock.REAL.after(Math.max(thresholdNanos / SAMPLES + 1, 100_000));
        for (long left; !stopped && (left = Clock.REAL.until(end)) > 0; ) {
            Loop.clearInterrupt();
            LockSupport.parkNanos(this, left);
        }
        return !stopped;
    }

    private void rest() {
        resting = true;
        while (resting && !stopped && loop.isAsleep()) {
            Loop.clearInterrupt();
            LockSupport.park(this);
        }
        resting = false;
    }

    private void report(int stuckAt) {
        StackTraceElement[] stack = loop.turn.holder().getStackTrace();
        if (loop.microtasks.progress() == stuckAt) {
            RuntimeException stall = Facade.get()
                    .stalled("Event loop " + loop.name() + " has been held for over "
                            + ofNanos(thresholdNanos).toMillis()
                            + " ms by the code below. Move it into Promise.blocking(...) or Promise.compute(...).");
            stall.setStackTrace(stack);
            loop.report(stall);
        }
    }
}
