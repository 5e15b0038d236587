package dev.thenable.promise.internal.operator;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.LoopClosedException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The ways into a loop that streams need, which a full task queue does not refuse (S4). */
public final class LoopJobs {
    private LoopJobs() {}

    /** The loop whose code this thread is running, if any. */
    public static @Nullable EventLoop here() {
        return Loop.here() == null ? null : EventLoop.current();
    }

    /** For a source on the current loop to ask before each item: whether timers, channels and tasks are due a turn (O6). */
    public static BooleanSupplier owesTurn() {
        return Loop.current()::owesTurn;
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

    /** Is fulfilled in a task of the loop. Throws once closing has cancelled the loop's work, unless this is cleanup. */
    public static Promise<?> nextTurn(EventLoop eventLoop) {
        Loop loop = Loop.behind(eventLoop);
        Deferred<Boolean> turn = new Deferred<>(loop, null);
        if (!loop.offerNewWork(() -> turn.resolve(true))) {
            throw new LoopClosedException(loop.name());
        }
        return turn;
    }
}
