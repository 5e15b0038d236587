package dev.thenable.loop.internal.owner;

import dev.thenable.loop.internal.support.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A count of one kind of unfinished work that is in none of the loop's queues. Any thread. */
public final class WorkCounter {
    private static final VarHandle COUNT =
            Fields.handle(MethodHandles.lookup(), WorkCounter.class, "count", long.class);
    private static final long OFFLOADED = (1L << Integer.SIZE) + 1;
    private static final long BEGUN = Long.MIN_VALUE;

    private final Runnable onZero;

    /**
     * The low half counts all the work, and the high half that which is offloaded, so one step changes both. The top
     * bit is for {@link #takeHasBegun}, as a field would make every loop larger.
     */
    private volatile long count;

    public WorkCounter(Runnable onZero) {
        this.onZero = onZero;
    }

    public void begin() {
        add(1);
    }

    /** For work of {@code blocking} or {@code compute}, which a dump tells from the rest. */
    public void beginOffloaded() {
        add(OFFLOADED);
    }

    private void add(long work) {
        if (((long) COUNT.getAndAdd(this, work) & BEGUN) == 0) {
            var unused = (long) COUNT.getAndBitwiseOr(this, BEGUN);
        }
    }

    /** Whether any work has begun since the last call. */
    public boolean takeHasBegun() {
        return ((long) COUNT.getAndBitwiseAnd(this, ~BEGUN) & BEGUN) != 0;
    }

    /** Call this after sending the work's outcome, so that the loop never sees neither. */
    public void end() {
        subtract(1);
    }

    public void endOffloaded() {
        subtract(OFFLOADED);
    }

    private void subtract(long work) {
        if (((long) COUNT.getAndAdd(this, -work) & ~BEGUN) == work) {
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
        return (int) ((count & ~BEGUN) >> Integer.SIZE);
    }

    public boolean any() {
        return count() > 0;
    }
}
