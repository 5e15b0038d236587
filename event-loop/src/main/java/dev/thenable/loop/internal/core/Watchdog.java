package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.HeapRoom;
import dev.thenable.loop.internal.support.Threads;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The thread that takes the samples of a loop's {@link StallCheck}, and rests while the loop sleeps. */
final class Watchdog {
    private static final ThreadLocal<@Nullable Watchdog> CURRENT = new ThreadLocal<>();

    private final String loopName;
    private final StallCheck stalls;
    private final Sleeper sleeper;

    /** Made by the loop's thread, so that it inherits nothing from the loop's maker that the loop has not. Null if that failed. */
    private volatile @Nullable Thread thread;

    private volatile boolean resting;
    private volatile boolean stopped;

    Watchdog(String loopName, StallCheck stalls, Sleeper sleeper) {
        this.loopName = loopName;
        this.stalls = stalls;
        this.sleeper = sleeper;
    }

    static boolean isAnyCurrentThread() {
        return CURRENT.get() != null;
    }

    boolean isCurrentThread() {
        return CURRENT.get() == this;
    }

    void start() {
        Thread watching = Threads.helper(loopName + "-watchdog", this::watch);
        thread = watching;
        watching.start();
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

    void join() {
        Thread watching = thread;
        if (watching != null) {
            Threads.join(watching);
        }
    }

    private void watch() {
        CURRENT.set(this);
        while (pause()) {
            HeapRoom.keepReserve();
            if (stalls.sample(sleeper.isAsleep())) {
                rest();
            }
        }
    }

    /** False once stopped. */
    private boolean pause() {
        long end = Clock.REAL.after(stalls.nanosBetweenSamples());
        for (long left; !stopped && (left = Clock.REAL.until(end)) > 0; ) {
            Threads.clearInterrupt();
            LockSupport.parkNanos(this, left);
        }
        return !stopped;
    }

    private void rest() {
        resting = true;
        while (resting && !stopped && sleeper.isAsleep()) {
            Threads.clearInterrupt();
            LockSupport.park(this);
        }
        resting = false;
    }
}
