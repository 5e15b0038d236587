package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.body.LiveBody;
import dev.thenable.loop.internal.context.ThreadState;
import org.jspecify.annotations.Nullable;

/** The state of a thread that runs a loop's code. */
public final class OnLoop extends ThreadState {
    public final Loop loop;

    /** The body that the thread is running, or null in a plain handler or task. */
    public @Nullable LiveBody body;

    public OnLoop(Loop loop, @Nullable LiveBody body) {
        this.loop = loop;
        this.body = body;
    }
}
