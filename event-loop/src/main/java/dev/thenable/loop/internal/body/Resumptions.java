package dev.thenable.loop.internal.body;

import org.jspecify.annotations.Nullable;

/** All that a body's thread needs of the microtask queue. On the loop only. */
public interface Resumptions {
    /** Takes the next job if it does nothing but resume a body's thread, and the drain may go on. */
    @Nullable
    BodyThread takeNextIfResumption();
}
