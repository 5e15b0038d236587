package dev.thenable.loop;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.wait.Wait;

/**
 * What a loop had pending, and how much it had done, when {@link EventLoop#stats()} was called. Any thread may ask,
 * even while the loop is stuck. The numbers are read one after another, so on a busy loop they may not add up exactly.
 *
 * <pre>{@code
 * if (loop.stats().lagNanos() > Duration.ofSeconds(1).toNanos()) {
 *     System.err.println(loop.dump());
 * }
 * }</pre>
 */
public final class LoopStats {
    private final int queuedTasks;
    private final int timers;
    private final int channelWaits;
    private final int suspendedBodies;
    private final long tasksRun;
    private final long busyNanos;
    private final long lagNanos;
    private final int holds;

    LoopStats(Loop loop) {
        this.queuedTasks = loop.queuedTasks();
        this.timers = loop.waits().size(Wait.Kind.TIMER) + loop.waits().size(Wait.Kind.DAEMON);
        this.channelWaits = loop.waits().size(Wait.Kind.CHANNEL);
        this.suspendedBodies = loop.bodies().suspended();
        this.tasksRun = loop.tasksRun();
        this.busyNanos = loop.busyNanos();
        this.lagNanos = loop.lagNanos();
        this.holds = loop.waits().holds();
    }

    /** {@return the tasks waiting to run, outcomes sent by other threads included} */
    public int queuedTasks() {
        return queuedTasks;
    }

    /** {@return the timers, intervals, sleeps and timeouts that are set} */
    public int timers() {
        return timers;
    }

    /** {@return the waits of {@link EventLoop#whenReady}, such as pending socket reads} */
    public int channelWaits() {
        return channelWaits;
    }

    /** {@return the async bodies waiting in an {@code await}} */
    public int suspendedBodies() {
        return suspendedBodies;
    }

    /**
     * {@return the tasks that the loop has begun since it was built} These are the ones that {@link #queuedTasks()}
     * counts while they wait, so handlers, timers and channel waits are not among them.
     */
    public long tasksRun() {
        return tasksRun;
    }

    /**
     * {@return the real time that the loop has spent running code since it was built, in nanoseconds} It includes the
     * code that is running now, even if that is blocked, and never falls. Its growth over a period, divided by that
     * period, is how full the loop is. A hosted loop does not count the time for which it waits for its host.
     */
    public long busyNanos() {
        return busyNanos;
    }

    /**
     * {@return roughly how long the oldest queued task or due timer has been waiting, in nanoseconds, or 0 if there is
     * none} Tasks that wait for the same turn of the loop all count as being as old as the first of them. A task waits
     * in real time, and a timer by the loop's clock.
     */
    public long lagNanos() {
        return lagNanos;
    }

    /**
     * {@return the work for this loop that is in flight elsewhere} That is each {@link EventLoop#hold()} that has not
     * been cancelled, and each call of {@code Promise.blocking} or {@code Promise.compute} that is queued or running.
     */
    public int holds() {
        return holds;
    }

    @Override
    public String toString() {
        return "LoopStats[queuedTasks=" + queuedTasks + ", timers=" + timers + ", channelWaits=" + channelWaits
                + ", suspendedBodies=" + suspendedBodies + ", holds=" + holds + ", tasksRun=" + tasksRun
                + ", busyNanos=" + busyNanos + ", lagNanos=" + lagNanos + "]";
    }
}
