package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.queue.Inbox;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.wait.Registry;
import dev.thenable.loop.internal.wait.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A loop's life (L1, L2). Any thread may ask for its end. The loop takes the steps between its turns, and none of them
 * waits, so whoever runs the turns does the waiting.
 */
final class Lifecycle {
    private static final long CLEANUP_NANOS = TimeUnit.SECONDS.toNanos(5);

    private enum Stage {
        OPEN,
        DRAINING,
        STOPPING,
        CLOSING,
        SEALED,
        CLOSED
    }

    /**
     * Only moves down the table. Up to STOPPING any thread moves it, under this lock; from there only the loop does.
     *
     * <pre>
     *  stage     new tasks  timers  moves on when
     *  OPEN      taken      fire    closeGracefully or close is called
     *  DRAINING  taken      fire    no work is pending, the grace is over, or close is called
     *  STOPPING  cleanup's  wait    the queued tasks have run, and all waits but cleanup's have been cut short
     *  CLOSING   cleanup's  fire    all of that has ended, or after 5 s. New waits are cut short between cleanups.
     *  SEALED    none       wait    what is left has been abandoned, or handed to the shared loop
     *  CLOSED    none       none
     * </pre>
     */
    private volatile Stage stage = Stage.OPEN;

    /** When the grace is over, and later the time for cleanup. */
    private volatile long deadline = Clock.NEVER;

    private volatile boolean cutWorkShort;

    /** Whether the waits were cancelled at a time when no cleanup ran. This and the next field are the loop's alone. */
    private boolean hasCutAll;

    /** Cleanup that has waits on this loop, and will wake it when it ends. */
    private @Nullable Owner awaitedCleanup;

    private final Loop loop;
    private final Registry waits;
    private final Inbox inbox;
    private final Microtasks microtasks;
    private final Turns turns;

    /** Jobs sent while the loop does its last work, which they must not overlap. Guarded by this. */
    private final List<Job> orphans = new ArrayList<>(0);

    Lifecycle(Loop loop, Inbox inbox, Microtasks microtasks, Turns turns) {
        this.loop = loop;
        this.waits = loop.waits();
        this.inbox = inbox;
        this.microtasks = microtasks;
        this.turns = turns;
    }

    /** Any thread. */
    void requestEnd(long graceNanos) {
        synchronized (this) {
            if (takesTasks()) {
                deadline = Math.min(deadline, Clock.REAL.after(graceNanos));
                stage = graceNanos == 0 ? Stage.STOPPING : Stage.DRAINING;
            }
        }
        loop.nudge();
    }

    boolean watchesPendingWork() {
        return stage != Stage.OPEN || loop.drains() != null;
    }

    boolean isDraining() {
        return stage == Stage.DRAINING;
    }

    boolean isEnding() {
        return stage != Stage.OPEN;
    }

    boolean takesTasks() {
        return stage.compareTo(Stage.STOPPING) < 0;
    }

    /** From close() on no earlier timer fires, even in the turn that is under way. */
    boolean firesTimers() {
        return stage != Stage.STOPPING;
    }

    boolean hasCancelledWork() {
        return stage.compareTo(Stage.STOPPING) > 0;
    }

    boolean isClosed() {
        return stage == Stage.CLOSED;
    }

    boolean cutWorkShort() {
        return cutWorkShort;
    }

    /** Any thread. Work on the loop that is refused its next task ends early, and leaves no wait behind to show it. */
    void noteRefusal() {
        if (loop.inLoop()) {
            cutWorkShort = true;
        }
    }

    long nanosUntilDeadline() {
        return Clock.REAL.until(deadline);
    }

    /** Between turns: moves through as many stages as it can. */
    void advance() {
        Drains drains = loop.drains();
        if (drains != null) {
            drains.answer(this::hasPendingWork);
        }
        if (stage == Stage.DRAINING && (nanosUntilDeadline() <= 0 || !hasPendingWork())) {
            requestEnd(0);
        }
        if (stage == Stage.STOPPING) {
            inbox.refuseNewWork();
            turns.runQueuedTasks();
            cutWorkShort |= hasPendingWork();
            deadline = Clock.REAL.after(CLEANUP_NANOS);
            stage = Stage.CLOSING;
            cutWaitsShort();
        }
        while (stage == Stage.CLOSING) {
            if (nanosUntilDeadline() <= 0 || hasNothingToEnd()) {
                finish();
            } else if (isCleaningUp() || !cutWaitsShort()) {
                return;
            }
        }
    }

    /** The waits are read before the queue, because each sends its outcome before it leaves. */
    private boolean hasPendingWork() {
        return waits.anyPendingWork() || !microtasks.isDrained() || inbox.size() > 0;
    }

    /** Returns whether anything has changed. */
    private boolean cutWaitsShort() {
        boolean firstWithAll = !hasCutAll && waits.size(Wait.Kind.CLEANUP) == 0;
        hasCutAll |= firstWithAll;
        return waits.cutShort(wait -> true, turns::runGuarded) || firstWithAll;
    }

    /** Such cleanup may need work that has only just begun, in ways that no promise shows. */
    private boolean isCleaningUp() {
        return waits.size(Wait.Kind.CLEANUP) > 0 || !microtasks.isDrained();
    }

    /** New timers and channel waits do not count, or a chain that catches and starts again would never let it close. */
    private boolean hasNothingToEnd() {
        if (!hasCutAll || isCleaningUp()) {
            return false;
        }
        Owner cleanup = waits.anySparingCleanup();
        if (cleanup != null && cleanup != awaitedCleanup) {
            awaitedCleanup = cleanup;
            cleanup.whenEnded(loop::nudge);
        }
        return cleanup == null && !waits.anyNeedsLoopToEnd() && inbox.size() == 0;
    }

    private void finish() {
        stage = Stage.SEALED;
        inbox.seal();
        cutWorkShort |= waits.anyPendingWork();
        List<Runnable> steps = List.of(
                turns::runQueuedTasks,
                loop.bodies()::abandon,
                () -> waits.abandonAll(turns::runGuarded),
                loop.channels()::closeSelector,
                loop.laterChecks()::close,
                this::handOverOrphans,
                loop.bodyThreads()::joinExited);
        steps.forEach(turns::runGuarded);
    }

    /** Any thread. Takes a job that the sealed task queue has refused. */
    synchronized void takeOrphan(Job job) {
        if (isClosed()) {
            runOnSharedLoop(job);
        } else {
            orphans.add(job);
        }
    }

    private synchronized void handOverOrphans() {
        stage = Stage.CLOSED;
        for (Job job; (job = microtasks.next()) != null; ) {
            runOnSharedLoop(job);
        }
        orphans.forEach(Lifecycle::runOnSharedLoop);
        orphans.clear();
    }

    private static void runOnSharedLoop(Job job) {
        Loop.shared().post(new Job() {
            @Override
            public @Nullable Job run(Loop shared) {
                return job.runOrphaned(shared);
            }
        });
    }
}
