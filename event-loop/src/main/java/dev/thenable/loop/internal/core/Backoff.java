package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.support.Clock;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** When to ask a host again for one turn that it has refused (H5). Takes no memory, which may be what ran out. */
final class Backoff {
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long MAX_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** Set only during a pause. Volatile, so that a turn that is not refused takes no lock. */
    private volatile @Nullable Throwable refusal;

    // Guarded by this.
    private long firstRefusedAt;
    private long pauseNanos;
    private long pauseEnd;
    private boolean reported;

    /** Begins a pause, and returns its length, which is twice the last one's. */
    synchronized long pause(Throwable cause) {
        if (pauseNanos == 0) {
            firstRefusedAt = Clock.REAL.now();
        }
        pauseNanos = Math.min(Math.max(2 * pauseNanos, FIRST_PAUSE_NANOS), MAX_PAUSE_NANOS);
        pauseEnd = Clock.REAL.after(pauseNanos);
        refusal = cause;
        return pauseNanos;
    }

    boolean isPausing() {
        return refusal != null;
    }

    /** Ends the pause if it is over, or if told not to wait. True for one caller only, who must then ask the host. */
    synchronized boolean endPause(boolean early) {
        boolean ends = isPausing() && (early || Clock.REAL.until(pauseEnd) <= 0);
        if (ends) {
            refusal = null;
        }
        return ends;
    }

    /** What the host threw, once, when it has been refusing for this long. */
    synchronized @Nullable Throwable takeRefusalOlderThan(long nanos) {
        if (reported || !isPausing() || Clock.REAL.now() - firstRefusedAt < nanos) {
            return null;
        }
        reported = true;
        return refusal;
    }
}
