package dev.thenable.promise.internal.operator;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import org.jspecify.annotations.Nullable;

/** The ways into a loop that streams need, which a full task queue does not refuse (S4). */
public final class LoopJobs {
    private LoopJobs() {}

    /** The loop whose code this thread is running, if any. */
    public static @Nullable EventLoop here() {
        return Loop.here() == null ? null : EventLoop.current();
    }

    /** The action, made to run in the caller's context, even if a wrapper fails. */
    public static Runnable bind(Runnable action) {
        Context context = Context.capture();
        return context == null ? action : () -> context.runWithoutFail(action, Loop.current()::report);
    }

    /** Runs the first action in a task of the loop, or the second on the shared loop if that one has closed (L2). */
    public static void post(EventLoop loop, Runnable action, Runnable ifClosed) {
        Loop.behind(loop).post(new Job() {
            @Override
            public @Nullable Job run(Loop here) {
                action.run();
                return null;
            }

            @Override
            public @Nullable Job runOrphaned(Loop shared) {
                ifClosed.run();
                return null;
            }
        });
    }
}
