package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.HeapRoom;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Wakes a hosted loop at a time that each turn sets anew. Most turns move it later, as timeouts come and go, so it is
 * scheduled again only when it must ring sooner, or has rung too soon. Any thread.
 */
final class Alarm {
    private final Runnable wake;

    // Guarded by this.
    private long wanted = Clock.NEVER;
    private long scheduledFor = Clock.NEVER;
    private @Nullable Future<?> scheduled;

    Alarm(Runnable wake) {
        this.wake = wake;
    }

    synchronized void setIn(long nanos) {
        wanted = nanos == Clock.NEVER ? Clock.NEVER : Clock.REAL.after(nanos);
        if (wanted < scheduledFor) {
            schedule();
        }
    }

    synchronized void clear() {
        wanted = Clock.NEVER;
        schedule();
    }

    private void schedule() {
        scheduledFor = Clock.NEVER; // stays so if there is no room for what follows
        if (scheduled != null) {
            scheduled.cancel(false);
        }
        scheduled = wanted == Clock.NEVER
                ? null
                : HostServices.ALARMS.schedule(this::ring, Clock.REAL.until(wanted), TimeUnit.NANOSECONDS);
        scheduledFor = wanted;
    }

    /** After a failure it wakes the loop, due or not, since the turn sets the alarm anew. */
    private void ring() {
        for (boolean failed = false; ; failed = true) {
            try {
                if (failed || isDue()) {
                    wake.run();
                }
                return;
            } catch (OutOfMemoryError full) {
                HeapRoom.makeRoomFor(full);
            }
        }
    }

    private synchronized boolean isDue() {
        boolean due = Clock.REAL.until(wanted) <= 0;
        if (due) {
            wanted = Clock.NEVER;
        }
        schedule();
        return due;
    }
}
