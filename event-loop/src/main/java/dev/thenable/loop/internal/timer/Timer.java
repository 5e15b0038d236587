package dev.thenable.loop.internal.timer;

import dev.thenable.loop.internal.wait.Dump;
import dev.thenable.loop.internal.wait.Wait;
import org.jspecify.annotations.Nullable;

/** Something to do on a loop at a deadline, once or repeatedly. Any thread may start or cancel it. */
public abstract class Timer extends Wait {
    static final int NOT_QUEUED = -1;

    private final Timers timers;

    /** Zero for a timer that fires once. */
    final long period;

    /** Set by {@link #start}. From then on this and the fields up to {@code later} are touched on the loop only. */
    long deadline;

    long sequence;
    int heapIndex = NOT_QUEUED;

    /** Its place in a {@link TimerQueue}. */
    byte lane;

    @Nullable
    Timer earlier;

    @Nullable
    Timer later;

    protected Timer(Timers timers, long periodNanos) {
        this.timers = timers;
        this.period = periodNanos;
    }

    protected abstract void fire();

    /** What it is for, in a dump. */
    protected abstract String purpose();

    /** Whether it is no work to wait for when the loop closes gracefully. */
    protected boolean isDaemon() {
        return false;
    }

    /** Called in place of {@link #fire} when the loop closes first (L1). */
    protected void dropped() {}

    public final void start(long delayNanos) {
        deadline = timers.clock.after(delayNanos);
        lane = TimerQueue.laneOf(delayNanos);
        timers.waits.add(this, period == 0 && !isDaemon() ? Kind.TIMER : Kind.DAEMON);
        timers.start(this);
    }

    /** Returns whether this call stopped the timer. */
    public final boolean cancel() {
        if (!retire()) {
            return false;
        }
        timers.discard(this);
        return true;
    }

    final boolean isLive() {
        return kind() != null;
    }

    /** Firing for the last time, cancelling and dropping all pass through here, and one of them wins. */
    final boolean retire() {
        return timers.waits.remove(this);
    }

    @Override
    protected final void cutShort() {
        if (cancel()) {
            dropped();
        }
    }

    @Override
    protected final void describe(Dump dump) {
        dump.section(TimerLines.class, () -> new TimerLines(timers.clock.now())).add(purpose(), deadline);
    }
}
