package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.support.Clock;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/** The real time for which a loop has not rested (D1). It reads the clock only where a rest begins or ends. */
final class BusyTime {
    private static final AtomicLongFieldUpdater<BusyTime> STATE =
            AtomicLongFieldUpdater.newUpdater(BusyTime.class, "state");

    /**
     * At rest, the busy time. Otherwise the time that was not busy, with its bits flipped. One word, so that any thread
     * can work out the total with the stretch under way. Written on the loop only.
     */
    private volatile long state;

    /** Guarded by this. */
    private long highestRead;

    void begin() {
        STATE.lazySet(this, ~(Clock.REAL.now() - state));
    }

    void end() {
        STATE.lazySet(this, Clock.REAL.now() - ~state);
    }

    /** Any thread. Never falls, although a reader may see a later time than the one that ends the stretch. */
    synchronized long nanos() {
        long seen;
        long now;
        do {
            seen = state;
            now = Clock.REAL.now();
        } while (seen != state);
        highestRead = Math.max(highestRead, seen >= 0 ? seen : now - ~seen);
        return highestRead;
    }
}
