package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.support.Clock;

/** Decides when a virtual clock moves, in place of the loop (K2). */
public interface Pacer {
    /**
     * On the loop, when it has nothing to run. Returns whether it has moved the clock or queued something.
     *
     * @param held whether work is in flight on other threads
     */
    boolean onIdle(Clock clock, boolean held);
}
