package dev.thenable.loop.internal;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The right to run a loop's code, passed between its own thread and those of its bodies. One thread has it at a time,
 * and passing it publishes that thread's writes (T1).
 */
final class Turn {
    private static final boolean CORE_TO_SPARE = Runtime.getRuntime().availableProcessors() > 1;

    /** Long enough to cover waking a sleeping carrier thread; parking instead costs that much twice. */
    private static final long SPIN_NANOS = 100_000;

    private static final int MAX_SKIPPED_SPINS = 64;

    /** About a microsecond: less than parking a virtual thread and waking it again. */
    private static final int RALLY_SPINS = 32;

    private static final int RALLY_PASSES = 4;

    private final Thread loopThread;
    private volatile Thread holder;
    private volatile boolean loopThreadParked;

    /** Spins that were in vain make the loop's thread skip more and more of them. That thread only. */
    private int spinsToSkip;

    private int penalty;

    /** Who had the turn before its holder, and how often in a row it has gone straight back. Written by the holder; only a hint. */
    private @Nullable Thread previous;

    private int returns;

    Turn(Thread loopThread) {
        this.loopThread = loopThread;
        this.holder = loopThread;
    }

    boolean isMine() {
        return holder == Thread.currentThread();
    }

    Thread holder() {
        return holder;
    }

    void passToLoop() {
        passTo(loopThread);
    }

    void passTo(Thread next) {
        returns = next == previous ? Math.min(returns + 1, RALLY_PASSES) : 0;
        previous = holder;
        holder = next;
        if (next != loopThread || loopThreadParked) {
            LockSupport.unpark(next);
        }
    }

    /** Starts a thread that has the turn from its first instruction. */
    void passToNew(Thread next) {
        returns = 0;
        holder = next;
        try {
            next.start();
        } catch (Throwable noThread) {
            holder = Thread.currentThread();
            throw noThread;
        }
    }

    void awaitReturn() {
        Thread me = Thread.currentThread();
        if (me != loopThread) {
            spinDuringRally(me);
            parkUntilHeldBy(me);
        } else if (!spin()) {
            loopThreadParked = true;
            parkUntilHeldBy(me);
            loopThreadParked = false;
        }
    }

    /** Two threads that pass the turn to and fro, as a generator and its reader do, can each keep a core. */
    private void spinDuringRally(Thread me) {
        if (CORE_TO_SPARE && returns == RALLY_PASSES) {
            for (int i = 0; i < RALLY_SPINS && holder != me; i++) {
                Thread.onSpinWait();
            }
        }
    }

    private void parkUntilHeldBy(Thread me) {
        boolean interrupted = false;
        while (holder != me) {
            LockSupport.park(this);
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            me.interrupt();
        }
    }

    private boolean spin() {
        if (!CORE_TO_SPARE) {
            return false;
        }
        if (spinsToSkip > 0) {
            spinsToSkip--;
            return false;
        }
        long start = System.nanoTime();
        while (holder != loopThread) {
            if (System.nanoTime() - start > SPIN_NANOS) {
                spinsToSkip = penalty;
                penalty = Math.min(MAX_SKIPPED_SPINS, penalty * 2 + 1);
                return false;
            }
            Thread.onSpinWait();
        }
        penalty = 0;
        return true;
    }
}
