package dev.thenable.promise;

import static dev.thenable.loop.internal.Fields.present;

import dev.thenable.loop.internal.Job;
import dev.thenable.loop.internal.Loop;
import io.vavr.CheckedRunnable;
import org.jspecify.annotations.Nullable;

/**
 * JavaScript's {@code finally} (O2). The cleanup runs once, whether the source settles or this promise is cancelled,
 * after any stopped work has returned. Nothing withdraws from the cleanup's promise (C4).
 */
class Finally<T extends @Nullable Object> extends Cell<T> {
    private static final Cell<?> DONE = Cell.fulfilled(null);

    private @Nullable Work<?> cleanup;

    /** The source, from when it has settled until this promise has. Null if this one withdrew from it. */
    private @Nullable Cell<?> settledSource;

    private boolean delaysClosing;

    Finally(Loop loop, Work<?> cleanup) {
        super(loop);
        this.cleanup = cleanup;
    }

    static <T extends @Nullable Object> Promise<T> after(Cell<T> source, Work<?> cleanup) {
        Finally<T> promise = new Finally<>(Loop.current(), cleanup);
        source.attach(promise);
        return promise;
    }

    static Work<Promise<?>> withoutWaiting(CheckedRunnable action) {
        return () -> {
            action.run();
            return DONE;
        };
    }

    @Override
    public final @Nullable Job run(Loop here) {
        settledSource = takeSource();
        if (settledSource.outcome() instanceof Failure failure
                && failure.ending != null
                && !failure.ending.hasEnded()) {
            cleanUpAfter(failure.ending);
            return null;
        }
        return cleanUp(here);
    }

    @Override
    public final @Nullable Job runOrphaned(Loop shared) {
        Cancellation.cancelForClosedLoop(this);
        return run(shared);
    }

    @Override
    final boolean endsLater() {
        return true;
    }

    /** If it is too late to withdraw, the cleanup is on its way already. */
    @Override
    final void stop(Cancellation walk, Ending ending) {
        Ending upstream = new Ending();
        if (walk.withdraw(this, upstream)) {
            cleanUpAfter(upstream);
            walk.afterwards(upstream::release);
        }
    }

    private void cleanUpAfter(Ending stoppedWork) {
        delayClosing();
        stoppedWork.whenEnded(() -> loop().schedule(new Job() {
            @Override
            public @Nullable Job run(Loop here) {
                return cleanUp(here);
            }
        }));
    }

    private @Nullable Job cleanUp(Loop here) {
        Cell<?> running;
        try {
            running = (Cell<?>) present(cleanup).call();
            if (running == null || running == this) {
                throw new IllegalStateException("A cleanup returned " + (running == null ? "null" : "its own promise")
                        + ". Return the promise of the cleanup's work, or Promise.resolve() if there is none.");
            }
        } catch (Throwable error) {
            complete(new Failure(error));
            return null;
        } finally {
            cleanup = null;
        }
        if (running == DONE && here.hasNoMicrotasks()) {
            return completeQuickly(here);
        }
        if (running.isPending()) {
            delayClosing();
        }
        running.attach(new CleanupWait(here));
        return null;
    }

    /** The common case, a value and a cleanup that waited for nothing, hands its successor straight to the loop. */
    private @Nullable Job completeQuickly(Loop here) {
        Cell<?> from = settledSource;
        Object outcome = from == null || delaysClosing ? null : from.outcome();
        Job next = outcome == null || outcome instanceof Failure ? null : trySettleLast(outcome, here);
        if (next == null) {
            complete(Outcomes.NULL);
        }
        settledSource = null;
        return next;
    }

    private void complete(Object cleanupOutcome) {
        Cell<?> from = settledSource;
        settledSource = null;
        Object outcome = from != null && isPending() ? from.outcome() : Outcomes.NULL;
        Object result = cleanupOutcome instanceof Failure failed ? cleanupFailed(outcome, failed) : outcome;
        if (!settle(Outcomes.passedOn(result))) {
            if (from != null) {
                from.unclaim();
            }
            finish(cleanupOutcome); // it was cancelled, and only the cleanup's error is its own to report (E3, E4)
        }
        if (delaysClosing) {
            loop().cleanups().end();
        }
    }

    /** Which outcome this promise takes. As in JavaScript, the cleanup's error replaces the source's outcome. */
    Object cleanupFailed(Object sourceOutcome, Failure cleanupFailure) {
        return cleanupFailure;
    }

    private void delayClosing() {
        if (!delaysClosing) {
            delaysClosing = true;
            loop().cleanups().begin();
        }
    }

    /** Takes two ticks once the cleanup's promise has settled, as JavaScript's inner {@code then} does. */
    private final class CleanupWait extends Reaction {
        private boolean firstTick = true;

        CleanupWait(Loop here) {
            super(here);
        }

        @Override
        boolean isCleanup() {
            return true;
        }

        @Override
        public @Nullable Job run(Loop here) {
            if (firstTick) {
                firstTick = false;
                return this;
            }
            complete(takeSource().outcome());
            return null;
        }
    }
}
