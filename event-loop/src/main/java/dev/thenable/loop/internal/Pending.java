package dev.thenable.loop.internal;

import java.util.concurrent.atomic.AtomicInteger;

/** A count of one kind of unfinished work that is in none of the loop's queues. Any thread. */
public final class Pending {
    private final Loop loop;
    private final AtomicInteger count = new AtomicInteger();

    Pending(Loop loop) {
        this.loop = loop;
    }

    public void begin() {
        count.incrementAndGet();
    }

    /** Call this after sending the work's outcome, so that the loop never sees neither. */
    public void end() {
        if (count.decrementAndGet() == 0 && loop.watchesPendingWork()) {
            loop.nudge();
        }
    }

    boolean any() {
        return count.get() > 0;
    }
}
