package dev.thenable.loop;

import dev.thenable.loop.internal.core.Loop;

/** What a loop had pending when {@link EventLoop#stats()} was called. */
public final class LoopStats {
    private final int queuedTasks;
    private final int timers;
    private final int channelWaits;
    private final int suspendedBodies;

    LoopStats(Loop loop) {
        this.queuedTasks = loop.queuedTasks();
        this.timers = loop.timers().size();
        this.channelWaits = loop.channels().size();
        this.suspendedBodies = loop.bodies().suspended();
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

    @Override
    public String toString() {
        return "LoopStats[queuedTasks=" + queuedTasks + ", timers=" + timers + ", channelWaits=" + channelWaits
                + ", suspendedBodies=" + suspendedBodies + "]";
    }
}
