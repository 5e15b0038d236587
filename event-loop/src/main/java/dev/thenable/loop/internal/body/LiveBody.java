package dev.thenable.loop.internal.body;

import org.jspecify.annotations.Nullable;

/** An async body as its loop sees it, and its entry among the loop's waits. Any thread. */
public interface LiveBody {
    /** Null if it has none, or has ended. */
    default @Nullable BodyThread thread() {
        return null;
    }

    boolean isRunning();

    StackTraceElement[] stack();
}
