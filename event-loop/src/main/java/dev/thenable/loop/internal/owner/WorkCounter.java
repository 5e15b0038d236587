package dev.thenable.loop.internal.owner;

import dev.thenable.loop.internal.support.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A count of one kind of unfinished work that is in none of the loop's queues. Any thread. */
public final class WorkCounter {
    private static final VarHandle COUNT = Fields.handle(MethodHandles.lookup(), WorkCounter.class, "count", int.class);

    private final Runnable onZero;
    private volatile int count;

    public WorkCounter(Runnable onZero) {
        this.onZero = onZero;
    }

    public void begin() {
        var unused = (int) COUNT.getAndAdd(this, 1);
    }

    /** Call this after sending the work's outcome, so that the loop never sees neither. */
    public void end() {
        if ((int) COUNT.getAndAdd(this, -1) == 1) {
            onZero.run();
        }
    }

    public void countUntilEnded(Owner work) {
        begin();
        work.whenEnded(this::end);
    }

    public boolean any() {
        return count > 0;
    }
}
