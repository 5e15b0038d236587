package dev.thenable.loop.internal.body;

import static dev.thenable.loop.internal.support.Fields.present;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The right to run a loop's code, passed between its own thread and those of its bodies. One thread has it at a time,
 * and passing it publishes that thread's writes (T1).
 */
public final class Baton {
    private static final int RALLY_PASSES = 4;

    /** Both are null between the turns of a hosted loop. The first is written by whoever is about to hold the baton. */
    private @Nullable Thread loopThread;

    private volatile @Nullable Thread holder;
    private volatile boolean loopThreadParked;

    /** Long enough to cover waking a sleeping carrier thread; parking instead costs that much twice. */
    private final Spinner loopSpinner = new Spinner(100_000, 64);

    /** Two threads that pass the baton to and fro, as a generator and its reader do, can each keep a core. */
    private final Spinner rallySpinner = new Spinner(20_000, 1024);

    /** Who had the baton before its holder, and how often in a row it has gone straight back. Written by the holder; only a hint. */
    private @Nullable Thread previous;

    private int returns;

    /** A task for the loop's thread to run before it passes the baton straight back. Written by the holder. */
    private @Nullable Runnable errand;

    /** Makes a thread the loop's, and gives it the baton. */
    public void attach(Thread thread) {
        loopThread = thread;
        holder = thread;
    }

    /** From the loop's thread, which goes back to its host. */
    public void detach() {
        loopThread = previous = null;
        holder = null;
    }

    public boolean isMine() {
        return holder == Thread.currentThread();
    }

    public @Nullable Thread holder() {
        return holder;
    }

    void passToLoop() {
        passTo(present(loopThread));
    }

    void passTo(Thread next) {
        returns = next == previous ? Math.min(returns + 1, RALLY_PASSES) : 0;
        previous = holder;
        holder = next;
        if (next != loopThread || loopThreadParked) {
            LockSupport.unpark(next);
        }
    }

    /** Starts a thread that has the baton from its first instruction. */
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

    /** For a thread that was started in place of the one that the baton was passed to. */
    void takeOver() {
        holder = Thread.currentThread();
    }

    public boolean isLoopThread(Thread thread) {
        return thread == loopThread;
    }

    /** The loop's thread runs the errand, and passes the baton back. */
    void lendToLoop(Runnable task) {
        Thread lender = Thread.currentThread();
        errand = () -> {
            try {
                task.run();
            } finally {
                passTo(lender);
            }
        };
        passToLoop();
        awaitReturn();
    }

    void awaitReturn() {
        Thread me = Thread.currentThread();
        if (me != loopThread) {
            if (returns == RALLY_PASSES) {
                rallySpinner.spinUntilHolding(this);
            }
            parkUntilHeldBy(me);
            return;
        }
        while (true) {
            if (!loopSpinner.spinUntilHolding(this)) {
                loopThreadParked = true;
                parkUntilHeldBy(me);
                loopThreadParked = false;
            }
            Runnable lent = errand;
            if (lent == null) {
                return;
            }
            errand = null;
            lent.run();
        }
    }

    private void parkUntilHeldBy(Thread me) {
        boolean interrupted = false;
        while (holder != me) {
            try {
                LockSupport.park(this);
            } catch (StackOverflowError tooDeepToUnmount) {
                interrupted |= pauseOnCarrier(); // without the baton this thread must not go on, even to throw
            }
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            me.interrupt();
        }
    }

    /** Returns whether it was interrupted. */
    @SuppressWarnings("WaitNotInLoop") // the caller loops
    private synchronized boolean pauseOnCarrier() {
        try {
            wait(1);
            return false;
        } catch (InterruptedException interrupt) {
            return true;
        }
    }
}
