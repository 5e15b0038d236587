package dev.thenable.loop.internal.body;

import dev.thenable.loop.internal.support.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** What one loop's bodies share. Changed on the loop only; other threads may look. */
public final class Bodies {
    private static final VarHandle SUSPENDED =
            Fields.handle(MethodHandles.lookup(), Bodies.class, "suspended", int.class);

    /** How many bodies are running inside the calls that started or resumed them, and use the loop's stack (W5). */
    public int nestedStarts;

    private int suspended;

    private boolean abandoned;

    /** Only the holder of the baton writes, so it takes no fence. */
    public void countSuspended(int change) {
        SUSPENDED.setRelease(this, suspended + change);
    }

    public int suspended() {
        return (int) SUSPENDED.getAcquire(this);
    }

    /** Whether the loop has stopped waiting for its bodies, and would never resume one (L1). */
    public boolean areAbandoned() {
        return abandoned;
    }

    public void abandon() {
        abandoned = true;
    }
}
