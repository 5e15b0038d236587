package dev.thenable.loop.internal.owner;

import dev.thenable.loop.internal.support.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A count of one kind of unfinished work that is in none of the loop's queues. Any thread. */
public final class WorkCounter {
    private static final VarHandle COUNT =
            Fields.handle(MethodHandles.lookup(), WorkCounter.class, "count", long.class);
    private static final long OFFLOADED = (1L << Integer.SIZE) + 1;

    private final Runnable onZero;

    /** The low half counts all the work, and the high half that which is offloaded, so one step changes both. */
    private volatile long count;

    public WorkCounter(Runnable onZero) {
        this.onZero = onZero;
    }

    public void begin() {
        var unused = (long) COUNT.getAndAdd(this, 1L);
    }

    /** For work of {@code blocking} or {@code compute}, which a dump tells from the rest. */
    public void beginOffloaded() {
        var unused = (long) COUNT.getAndAdd(this, OFFLOADED);
    }

    /** Call this after sending the work's outcome, so that the loop never sees neither. */
    public void end() {
        subtract(1);
    }

    public void endOffloaded() {
        subtract(OFFLOADED);
    }

    private void subtract(long work) {
        if ((long) COUNT.getAndAdd(this, -work) == work) {
            onZero.run();
        }
    }

    public void countUntilEnded(Owner work) {
        begin();
        work.whenEnded(this::end);
    }

    public int count() {
        return (int) count;
    }

    public int offloaded() {
        return (int) (count >> Integer.SIZE);
    }

    public boolean any() {
        return count > 0;
    }
}
