package dev.thenable.loop.internal.body;

import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.owner.Owner;
import org.jspecify.annotations.Nullable;

/** An async body as its loop sees it, with a thread or without. On the loop only, unless it says. */
public interface LiveBody {
    Owner owner();

    /** The loop is closing: start to unwind (L1). */
    void cutShort();

    /** The time to unwind is over: report the body, and run it into awaits that throw (L1). */
    void abandon();

    /** Null if it has none, or has ended. */
    default @Nullable BodyThread thread() {
        return null;
    }

    /** Any thread. */
    boolean isRunning();

    /** Any thread. */
    StackTraceElement[] stack();

    /** Any thread. Null unless that thread is the body's own. */
    default @Nullable ThreadState stateOf(Thread thread) {
        return null;
    }
}
