package dev.thenable.promise.internal.offload;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.wait.Registry;
import dev.thenable.loop.internal.wait.Wait;
import dev.thenable.promise.internal.operator.Timeout;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Lets the offloaded work that {@code main} has left behind finish, with the steps chained to it (A5). */
public final class StartedWork {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** What one task of the loop has seen. */
    private record Look(List<Wait> unfinished, long begun, boolean onlyCleanupIsLeft) {
        static Look at(Registry waits) {
            List<Wait> work = waits.snapshot(kind -> kind == Wait.Kind.WORK);
            return new Look(
                    work,
                    waits.holdsBegun(),
                    waits.size(Wait.Kind.CLEANUP) > 0
                            && work.stream().allMatch(wait -> wait.owner().isCleanup()));
        }
    }

    private StartedWork() {}

    /** Off the loop, which it leaves open. Two looks in a row must find nothing, as an outcome may be on its way. */
    public static void letFinish(Loop loop) {
        long begunAtFirst = loop.waits().holdsBegun();
        long begunWhenIdle = 0;
        long cleanupLimit = Clock.NEVER;
        for (int round = 0; loop.waits().holdsBegun() > 0; round++) {
            Look look = look(loop, round > 0 && loop.waits().holdsBegun() != begunAtFirst);

            if (look == null || (look.unfinished.isEmpty() && look.begun == begunWhenIdle)) {
                return;
            }
            // Nothing cancels cleanup, and a body that has swallowed its cancellation may start work for ever.
            cleanupLimit =
                    look.onlyCleanupIsLeft ? Math.min(cleanupLimit, Clock.REAL.after(PATIENCE_NANOS)) : Clock.NEVER;
            if (Clock.REAL.until(cleanupLimit) <= 0) {
                return;
            }
            begunWhenIdle = look.unfinished.isEmpty() ? look.begun : 0;
            List<Wait> stuck = Registry.awaitEnd(look.unfinished, PATIENCE_NANOS, Clock.NEVER);
            if (Thread.currentThread().isInterrupted()) {
                return;
            }
            if (!stuck.isEmpty()) {
                loop.report(new IllegalStateException(
                        "main has returned, and none of the work below has ended for 5 s, so it is"
                                + " left unfinished. Await it before main returns, or, if it need not finish, start it"
                                + " with blockingInterruptibly.\n"
                                + loop.waits().describe()));
                stuck.forEach(loop.waits()::remove);
                return;
            }
        }
    }

    /** Null if the loop has closed. */
    private static @Nullable Look look(Loop loop, boolean cutsOthers) {
        var look = new CompletableFuture<Look>();
        boolean taken = loop.offer(() -> {
            try {
                if (cutsOthers) {
                    loop.waits().cutShort(StartedWork::mayStartMoreForEver, Runnable::run);
                }
            } finally {
                look.complete(Look.at(loop.waits()));
            }
        });
        return taken ? look.join() : null;
    }

    /** Bodies, timers and servers that main has left behind. They have had what they were waiting for when it returned. */
    private static boolean mayStartMoreForEver(Wait wait) {
        return wait.kind() != Wait.Kind.WORK && wait.kind() != Wait.Kind.CLEANUP_AHEAD && !Timeout.isDeadline(wait);
    }
}
