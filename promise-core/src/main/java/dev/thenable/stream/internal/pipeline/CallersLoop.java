package dev.thenable.stream.internal.pipeline;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import org.jspecify.annotations.Nullable;

/** All that a queue or a publisher needs of a loop: a way back to it that a full task queue cannot refuse (S4). */
public record CallersLoop(Loop loop) {
    /** Null on a thread outside any loop. */
    public static @Nullable CallersLoop here() {
        Loop here = Loop.here();
        return here == null ? null : new CallersLoop(here);
    }

    public static CallersLoop of(EventLoop loop) {
        return new CallersLoop(Loop.behind(loop));
    }

    public boolean inLoop() {
        return loop.inLoop();
    }

    /** Runs one of the two, the second on the shared loop. */
    public void post(Runnable task, Runnable ifClosed) {
        loop.post(Job.of(task, ifClosed));
    }
}
