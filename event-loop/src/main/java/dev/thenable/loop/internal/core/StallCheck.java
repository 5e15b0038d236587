package dev.thenable.loop.internal.core;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.body.LiveBody;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.jfr.Events;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reports a task, or a drain of the microtasks, that holds a loop too long (E5, O6). It samples a counter that the loop keeps anyway, so a busy loop pays
 * nothing. For the watchdog's thread only.
 */
final class StallCheck {
    /** Counting samples, and not time, keeps a pause of the whole JVM from looking like a stall. */
    private static final int SAMPLES = 8;

    private final Loop loop;
    private final Microtasks microtasks;
    private final long thresholdNanos;
    private int seen;
    private int seenJobs;
    private long unchanged;

    StallCheck(Loop loop, Microtasks microtasks, long thresholdNanos) {
        this.loop = loop;
        this.microtasks = microtasks;
        this.thresholdNanos = thresholdNanos;
    }

    long thresholdNanos() {
        return thresholdNanos;
    }

    long nanosBetweenSamples() {
        return Math.max(thresholdNanos / SAMPLES + 1, 100_000);
    }

    /** Returns whether the loop has been resting since the last sample. */
    boolean sample(boolean asleep) {
        int progress = microtasks.breaks();
        boolean moved = progress != seen;
        seen = progress;
        if (moved || asleep) {
            unchanged = 0;
            seenJobs = microtasks.progress();
            return !moved;
        }
        unchanged++;
        try {
            int jobs = microtasks.progress();
            boolean oneJob = jobs == seenJobs;
            seenJobs = jobs;
            if (oneJob) {
                loop.bodyThreads().rescueStarved();
            }
            if (unchanged == SAMPLES) {
                report(oneJob);
            }
        } catch (OutOfMemoryError full) {
            // The loop's own error says so, and the watchdog must outlive it.
        }
        return false;
    }

    private void report(boolean oneJob) {
        Thread holder = loop.baton.holder();
        if (holder == null) {
            return;
        }
        StackTraceElement[] stack = holder.getStackTrace();
        String advice = oneJob
                ? adviceOn(holder)
                : "It is one of many steps that follow each other without a break, since all that they wait for is ready."
                        + " Do the work in Promise.compute(...), or await Promise.sleep(Duration.ZERO) now and then.";
        Context context = contextOf(holder);
        if (microtasks.breaks() == seen) {
            RuntimeException stall = Facade.get()
                    .stalled("Event loop " + loop.name() + " has been held for over "
                            + Duration.ofNanos(thresholdNanos).toMillis() + " ms by the code below. " + advice);
            stall.setStackTrace(stack);
            Events.stall(loop.name(), holder, thresholdNanos, stack);
            loop.report(stall, context);
        }
    }

    private @Nullable Context contextOf(Thread holder) {
        ThreadState state = loop.waits().snapshot(kind -> true).stream()
                .map(wait -> wait instanceof LiveBody body ? body.thread() : null)
                .filter(thread -> thread != null && thread.is(holder))
                .map(thread -> present(thread).state())
                .findFirst()
                .orElse(loop.state);
        return state == null ? null : state.context();
    }

    private String adviceOn(Thread holder) {
        List<Thread> starters = loop.bodyThreads().starters();
        String offload = "Move it into Promise.blocking(...) or Promise.compute(...).";
        if (holder.getState() == Thread.State.BLOCKED
                && (!starters.isEmpty() || loop.bodies().suspended() > 0)) {
            return "It waits for a monitor. A body has a thread of its own, so it can't enter a monitor that the code"
                    + " which started it holds, and nothing can enter one that a suspended body holds. Call async and"
                    + " await outside synchronized. If another thread has the monitor: " + offload;
        }
        return starters.stream()
                .flatMap(starter -> Arrays.stream(starter.getStackTrace()))
                .filter(frame -> frame.getMethodName().equals("<clinit>"))
                .findFirst()
                .map(frame -> "It is a body that was started by the class initialiser of " + frame.getClassName()
                        + ", and its thread can't use that class until the initialiser returns. Start the body on"
                        + " first use, or put its code in another class.")
                .orElse(offload);
    }
}
