package dev.thenable.loop.internal.timer;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Something to do on a loop at a deadline, once or repeatedly. Any thread may start or cancel it. */
public abstract class Timer {
    static final int NOT_QUEUED = -1;
    private static final VarHandle LIVE = Fields.handle(MethodHandles.lookup(), Timer.class, "live", boolean.class);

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

    private volatile boolean live;

    /** That of the code which set it. Once it is queued, touched on the loop only. */
    Owner owner = Context.owner();

    protected Timer(Timers timers, long periodNanos) {
        this.timers = timers;
        this.period = periodNanos;
    }

    protected abstract void fire();

    /** What it is for, in a dump. */
    protected abstract String describe();

    /** Whether it is no work to wait for when the loop closes gracefully. */
    protected boolean isDaemon() {
        return false;
    }

    /** Called in place of {@link #fire} when the loop closes first (L1). */
    protected void dropped() {}

    public final void start(long delayNanos) {
        LIVE.setRelease(this, true);
        timers.start(this, delayNanos);
    }

    /** Returns whether this call stopped the timer. */
    public final boolean cancel() {
        if (!retire()) {
            return false;
        }
        timers.discard(this);
        return true;
    }

    /** Cleanup waits for this timer, so closing must let it fire (L1). */
    public final void passTo(Owner cleanup) {
        owner = cleanup;
    }

    final boolean isLive() {
        return live;
    }

    /** Firing for the last time, cancelling and dropping all pass through here, and one of them wins. */
    final boolean retire() {
        if (!LIVE.compareAndSet(this, true, false)) {
            return false;
        }
        timers.count(this, -1);
        return true;
    }
}
