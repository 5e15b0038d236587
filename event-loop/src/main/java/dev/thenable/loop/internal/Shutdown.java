package dev.thenable.loop.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The end of a loop's life (L1, L2): the request from any thread, and the steps on the loop's own. */
final class Shutdown {
    private static final long CLEANUP_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Loop loop;

    private volatile boolean requested;
    private volatile boolean refusesTasks;
    private volatile long endOfGrace = Clock.NEVER;
    private volatile boolean cutWorkShort;

    /** On the loop only. */
    private boolean timersDropped;

    /** Jobs sent while the loop does its last work, which they must not overlap. Then null. Guarded by this. */
    private @Nullable List<Job> orphans = new ArrayList<>();

    Shutdown(Loop loop) {
        this.loop = loop;
    }

    synchronized void request(long graceNanos) {
        endOfGrace = Math.min(endOfGrace, Clock.REAL.after(graceNanos));
        if (graceNanos == 0) {
            refusesTasks = true;
        }
        requested = true;
        loop.nudge();
    }

    boolean isRequested() {
        return requested;
    }

    boolean refusesTasks() {
        return refusesTasks;
    }

    /** From close() on no earlier timer fires, even in the turn that is under way. */
    boolean isAboutToDropTimers() {
        return refusesTasks && !timersDropped;
    }

    /** On the loop. */
    boolean isCancellingWork() {
        return timersDropped;
    }

    boolean cutWorkShort() {
        return cutWorkShort;
    }

    boolean isDue() {
        return requested && (nanosOfGraceLeft() <= 0 || !hasPendingWork());
    }

    long nanosOfGraceLeft() {
        return Clock.REAL.until(endOfGrace);
    }

    void run() {
        refusesTasks = true;
        loop.inbox.refuseUsers(); // a task that came later could start a body that nothing cancels
        loop.runQueuedTasks();
        cutWorkShort = hasPendingWork();
        long deadline = Clock.REAL.after(CLEANUP_NANOS);
        boolean cleanupUnderWay = loop.cleanups().any();
        // Bodies go first, so that each is told once, by its own cancellation and not also by its sleep's.
        loop.bodies.cancelAll(cleanupUnderWay);
        loop.timers.dropAll(cleanupUnderWay);
        timersDropped = true;
        if (cleanupUnderWay) {
            awaitCleanup(deadline); // there is no telling which channels it needs
        }
        loop.readiness.dropAll();
        awaitCleanup(deadline);
        loop.inbox.seal();
        loop.runQueuedTasks();
        loop.bodies.abandonAll(loop);
        loop.timers.dropAll(false);
        loop.readiness.close();
        loop.reminders().close();
        handOverOrphans();
        loop.bodies.joinExited();
    }

    /** Takes a job that the sealed task queue has refused. */
    synchronized void adopt(Job job) {
        if (orphans != null) {
            orphans.add(job);
        } else {
            runOnSharedLoop(job);
        }
    }

    private void awaitCleanup(long deadline) {
        while (true) {
            loop.runTurn();
            long left = Clock.REAL.until(deadline);
            if (left <= 0 || !isCleaningUp()) {
                return;
            }
            loop.idle(left);
        }
    }

    /** The counts are read before the queue, because work sends its outcome before it stops counting. */
    private boolean hasPendingWork() {
        return loop.holds().any() || loop.timers.hasOneShots() || loop.readiness.size() > 0 || isCleaningUp();
    }

    private boolean isCleaningUp() {
        return loop.cleanups().any() || loop.bodies.any() || !loop.microtasks.isDrained() || loop.inbox.size() > 0;
    }

    private synchronized void handOverOrphans() {
        for (Job job; (job = loop.microtasks.next()) != null; ) {
            runOnSharedLoop(job);
        }
        Fields.present(orphans).forEach(Shutdown::runOnSharedLoop);
        orphans = null;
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
