package dev.thenable.loop.internal.owner;

import java.util.concurrent.atomic.AtomicInteger;

/** A count of one kind of unfinished work that is in none of the loop's queues. Any thread. */
public final class WorkCounter {
    private final Runnable onZero;
    private final AtomicInteger count = new AtomicInteger();

    public WorkCounter(Runnable onZero) {
        this.onZero = onZero;
    }

    public void begin() {
        count.incrementAndGet();
    }

    /** Call this after sending the work's outcome, so that the loop never sees neither. */
    public void end() {
        if (count.decrementAndGet() == 0) {
            onZero.run();
        }
    }

    public void countUntilEnded(Owner work) {
        begin();
        work.whenEnded(this::end);
    }

    public boolean any() {
        return count.get() > 0;
    }
}
