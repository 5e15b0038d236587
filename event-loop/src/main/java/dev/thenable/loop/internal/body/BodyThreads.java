package dev.thenable.loop.internal.body;

import dev.thenable.loop.internal.support.Threads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the threads of one loop's bodies share. On the loop only, unless it says. */
public final class BodyThreads {
    private final String loopName;
    private final boolean hosted;
    final Baton baton;
    final StackAllowance stackAllowance = new StackAllowance();
    final Bodies bodies;
    final Resumptions resumptions;

    private @Nullable String threadName;

    /** The innermost one that has yet to suspend for the first time. Passing the baton publishes it. */
    @Nullable
    BodyThread starting;

    /** Whether the last one to begin had to do without a virtual thread. */
    boolean starvedLastTime;

    /** Threads that have given up the baton for good, but may not have exited yet. Null until there is one. */
    private @Nullable ArrayDeque<Thread> exiting;

    public BodyThreads(String loopName, boolean hosted, Baton baton, Bodies bodies, Resumptions resumptions) {
        this.loopName = loopName;
        this.hosted = hosted;
        this.baton = baton;
        this.bodies = bodies;
        this.resumptions = resumptions;
    }

    String threadName() {
        if (threadName == null) {
            threadName = loopName + "-body";
        }
        return threadName;
    }

    /** Whether the loop has a host, and the caller is on a body's thread in place of the host's. */
    public boolean isAwayFromHost() {
        return hosted && !baton.isLoopThread(Thread.currentThread());
    }

    /** From a body's thread, which waits meanwhile. The errand must not throw. */
    public void runOnLoopThread(Runnable errand) {
        baton.lendToLoop(errand);
    }

    /** Any thread. */
    public StackTraceElement[] runningStack() {
        Thread thread = baton.holder();
        return thread == null ? new StackTraceElement[0] : thread.getStackTrace();
    }

    void noteExiting(Thread thread) {
        if (exiting == null) {
            exiting = new ArrayDeque<>(1);
        }
        while (!exiting.isEmpty() && !exiting.element().isAlive()) {
            exiting.remove();
        }
        exiting.add(thread);
    }

    public void joinExited() {
        if (exiting != null) {
            exiting.forEach(Threads::join);
            exiting = null;
        }
    }

    /** Any thread, while the loop makes no progress: helps a body that can't begin for want of a carrier thread. */
    public void rescueStarved() {
        BodyThread stuck = starting;
        if (stuck != null) {
            stuck.offerPlatformThread();
        }
    }

    /** Any thread, likewise: the threads that wait inside {@code async} for a body's first suspension. */
    public List<Thread> starters() {
        List<Thread> starters = new ArrayList<>();
        for (BodyThread body = starting; body != null; body = body.startedWithin) {
            Thread starter = body.starter;
            if (starter != null) {
                starters.add(starter);
            }
        }
        return starters;
    }
}
