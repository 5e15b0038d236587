package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.owner.WorkCounter;
import dev.thenable.loop.internal.queue.Inbox;
import dev.thenable.loop.internal.support.Clock;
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

    /** An acquisition that shows no work on this loop may be a reply on its way, or a queue that stays empty. */
    private static final long ACQUISITION_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A chain that was in its cleanup goes on to start more work. One that catches and starts again never stops. */
    private static final int MAX_LATE_SWEEPS = 2;

    private enum Stage {
        OPEN,
        DRAINING,
        STOPPING,
        FINISHING_CLEANUP,
        UNWINDING,
        SEALED,
        CLOSED
    }

    /**
     * Only moves down the table. Up to STOPPING any thread moves it, under this lock; from there only the loop does.
     *
     * <pre>
     *  stage              new tasks    timers    moves on when
     *  OPEN               taken        fire      closeGracefully or close is called
     *  DRAINING           taken        fire      no work is pending, the grace is over, or close is called
     *  STOPPING           cleanup's    wait      the queued tasks have run; ordinary bodies and timers are cancelled
     *  FINISHING_CLEANUP  cleanup's    fire      no cleanup is running; ordinary channel waits are cancelled
     *  UNWINDING          cleanup's    fire      all cleanup has ended, and so has ordinary work that was started meanwhile,
     *                                            which is cancelled whenever no cleanup is under way
     *  SEALED             none         wait      what is left has been abandoned, or handed to the shared loop
     *  CLOSED             none         none
     * </pre>
     *
     * FINISHING_CLEANUP and UNWINDING last for 5 s together, at most. The first is there because a promise does not
     * show which channel it waits on, so running cleanup may need any of them.
     */
    private volatile Stage stage = Stage.OPEN;

    /** When the grace is over, and later the time for cleanup. */
    private volatile long deadline = Clock.NEVER;

    private volatile boolean cutWorkShort;

    /** On the loop only. */
    private int lateSweeps;

    private final Loop loop;
    private final Inbox inbox;
    private final Microtasks microtasks;
    private final Turns turns;

    /** Cleanup, perhaps of other loops, that has work on this one. */
    private final WorkCounter sparedCleanups;

    /** Jobs sent while the loop does its last work, which they must not overlap. Guarded by this. */
    private final List<Job> orphans = new ArrayList<>(0);

    Lifecycle(Loop loop, Inbox inbox, Microtasks microtasks, Turns turns) {
        this.loop = loop;
        this.inbox = inbox;
        this.microtasks = microtasks;
        this.turns = turns;
        this.sparedCleanups = new WorkCounter(loop::nudge);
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

    /** On the loop: how long it may rest before {@link #advance} has something to do. */
    long nanosUntilStep() {
        long forAcquisitions = nanosLeftForAcquisitions();
        if (forAcquisitions > 0) {
            return forAcquisitions;
        }
        return stage == Stage.UNWINDING && !isUnwinding() ? 0 : nanosUntilDeadline();
    }

    private long nanosUntilDeadline() {
        return Clock.REAL.until(deadline);
    }

    private long nanosLeftForAcquisitions() {
        return hasCancelledWork() && loop.cleanups().anyAcquiring()
                ? nanosUntilDeadline() - (CLEANUP_NANOS - ACQUISITION_NANOS)
                : 0;
    }

    /** Between turns: takes every step that is due. */
    void advance() {
        Drains drains = loop.drains();
        if (drains != null) {
            drains.answer(this::hasPendingWork);
        }
        if (stage == Stage.DRAINING && (nanosUntilDeadline() <= 0 || !hasPendingWork())) {
            requestEnd(0);
        }
        if (stage == Stage.STOPPING) {
            cancelOrdinaryWork();
        }
        if (stage == Stage.FINISHING_CLEANUP
                && (nanosUntilDeadline() <= 0 || !loop.cleanups().anyRunning())) {
            stage = Stage.UNWINDING;
            cancelChannelWaits();
        }
        while (stage == Stage.UNWINDING && lateSweeps < MAX_LATE_SWEEPS && !isCleaningUp()) {
            lateSweeps++;
            cancelBodiesAndTimers();
            cancelChannelWaits();
        }
        if (stage == Stage.UNWINDING && nanosLeftForAcquisitions() <= 0 && !isCleaningUp()) {
            loop.cleanups().giveUpAcquisitions(false); // a cancelled await may be waiting for one
        }
        if (stage == Stage.UNWINDING && (nanosUntilDeadline() <= 0 || !isUnwinding())) {
            finish();
        }
    }

    private void cancelOrdinaryWork() {
        inbox.refuseNewWork(); // a task that came later could start a body that nothing cancels
        turns.runQueuedTasks();
        cutWorkShort = hasPendingWork();
        deadline = Clock.REAL.after(CLEANUP_NANOS);
        stage = Stage.FINISHING_CLEANUP;
        loop.cleanups().adoptAwaitedWork();
        cancelBodiesAndTimers();
    }

    /** Bodies go first, so that each is told once, by its own cancellation and not also by its sleep's. */
    private void cancelBodiesAndTimers() {
        loop.bodies().cutShortUnless(this::spare);
        loop.timers().dropUnless(this::spare);
    }

    /** With no drain between them, or cleanup could begin while an ordinary call still held its channel (C4). */
    private void cancelChannelWaits() {
        loop.channels().dropUnless(this::spare, turns::runGuarded);
    }

    private boolean spare(Owner work) {
        Owner owner = work.effective();
        if (owner.isCleanup()) {
            sparedCleanups.countUntilEnded(owner);
        }
        return owner.isCleanup();
    }

    private void finish() {
        stage = Stage.SEALED;
        inbox.seal();
        List<Runnable> steps = List.of(
                () -> loop.cleanups().giveUpAcquisitions(nanosUntilDeadline() <= 0),
                turns::runQueuedTasks,
                loop.bodies()::abandonAll,
                () -> loop.timers().dropUnless(owner -> false),
                () -> loop.channels().dropUnless(owner -> false, turns::runGuarded),
                loop.channels()::closeSelector,
                loop.laterChecks()::close,
                this::handOverOrphans,
                loop.bodyThreads()::joinExited);
        steps.forEach(turns::runGuarded);
    }

    /** The counts are read before the queue, because work sends its outcome before it stops counting. */
    private boolean hasPendingWork() {
        return loop.repeatedRuns().any() || waitsForEvents() || isUnwinding();
    }

    private boolean waitsForEvents() {
        return loop.holds().any()
                || loop.timers().hasOneShots()
                || loop.channels().size() > 0;
    }

    private boolean isUnwinding() {
        return loop.bodies().any() || nanosLeftForAcquisitions() > 0 || isCleaningUp();
    }

    private boolean isCleaningUp() {
        return loop.cleanups().anyUnfinished()
                || ((sparedCleanups.any() || loop.cleanups().anyAcquiring()) && waitsForEvents())
                || loop.cleanups().anyRunning()
                || !microtasks.isDrained()
                || inbox.size() > 0;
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
