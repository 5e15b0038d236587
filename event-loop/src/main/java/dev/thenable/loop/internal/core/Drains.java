package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Threads that wait for the shared loop to have no work pending, which is all that closing it gracefully does (L1). */
final class Drains {
    /** How long a loop gets to answer once the grace is over. One that takes longer is busy, so it has work. */
    private static final long ANSWER_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private record Drain(long deadline, CompletableFuture<Boolean> drained) {}

    private final List<Drain> waiting = new CopyOnWriteArrayList<>();

    boolean any() {
        return !waiting.isEmpty();
    }

    /** Off the loop. Waits through interrupts, as closing does. */
    boolean await(long graceNanos, Runnable nudge) {
        Drain drain = new Drain(Clock.REAL.after(graceNanos), new CompletableFuture<>());
        waiting.add(drain);
        try {
            nudge.run();
            if (!isAnswered(drain, drain.deadline)) {
                nudge.run();
            }
            return isAnswered(drain, Clock.REAL.after(ANSWER_NANOS)) && drain.drained.join();
        } finally {
            waiting.remove(drain);
        }
    }

    private static boolean isAnswered(Drain drain, long deadline) {
        Threads.waitThroughInterrupts(() -> {
            try {
                drain.drained.get(Clock.REAL.until(deadline), TimeUnit.NANOSECONDS);
            } catch (ExecutionException | TimeoutException unanswered) {
                // The result says so.
            }
        });
        return drain.drained.isDone();
    }

    /** On the loop, between turns. */
    void answer(BooleanSupplier hasPendingWork) {
        for (Drain drain : waiting) {
            boolean idle = !hasPendingWork.getAsBoolean();
            if (idle || Clock.REAL.until(drain.deadline) <= 0) {
                drain.drained.complete(idle);
            }
        }
    }
}
