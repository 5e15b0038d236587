package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.support.Clock;
import java.util.concurrent.TimeUnit;

/**
 * How long one task may go on taking items that are ready, before the rest of the loop gets a turn (O6). Only sources
 * of items ask, so the order of plain promises does not depend on the machine. On the loop only.
 */
final class TimeSlice {
    private static final long NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Reading the clock costs more than a cheap item does. */
    private static final int MAX_ITEMS_BETWEEN_LOOKS = 64;

    /** A virtual clock stands still within a task, and tests must get the same order each time. */
    private static final int ITEMS_IN_VIRTUAL_TIME = 1024;

    private final boolean virtual;
    private int items;
    private int nextLook;
    private long end;

    TimeSlice(Clock clock) {
        virtual = clock.isVirtual();
    }

    void renew() {
        items = nextLook = 0;
    }

    /** Counts one item. */
    boolean isUsedUp() {
        return ++items >= nextLook && look();
    }

    private boolean look() {
        if (items == 1) {
            end = Clock.REAL.after(NANOS);
        } else if (virtual ? items >= ITEMS_IN_VIRTUAL_TIME : Clock.REAL.until(end) <= 0) {
            return true;
        }
        nextLook = items + Math.min(items, MAX_ITEMS_BETWEEN_LOOKS);
        return false;
    }
}
