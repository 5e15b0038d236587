package dev.thenable.promise.internal.operator;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.report.ErrorReporter;
import dev.thenable.loop.internal.report.LaterChecks;
import dev.thenable.loop.internal.wait.Dump;
import dev.thenable.loop.internal.wait.Wait;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import dev.thenable.promise.internal.kernel.AwaitedWork;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Follower;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Overdue;
import dev.thenable.promise.internal.kernel.PromiseWait;
import dev.thenable.promise.internal.kernel.Reaction;
import io.vavr.CheckedFunction1;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Acquires, uses and releases (C5). Cancelling this promise reaches the use, and neither of the other two. */
public final class Using<T extends @Nullable Object> extends Follower<T> {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Null once the acquisition has settled. On the loop only, like its fields. */
    private @Nullable Acquisition<?> acquisition;

    private Using(Loop loop) {
        super(loop);
    }

    public static <R extends @Nullable Object, T extends @Nullable Object> Promise<T> start(
            Cell<R> acquire,
            CheckedFunction1<? super R, ? extends Promise<?>> use,
            CheckedFunction1<? super R, ? extends Promise<?>> release) {
        Using<T> promise = new Using<>(acquire.loopForSteps(ThreadState.current()));
        Using<T>.Acquisition<R> acquisition = promise.new Acquisition<R>(use, release);
        promise.acquisition = acquisition;
        if (acquire.isPending()) {
            acquisition.entry.enter(Wait.Kind.CLEANUP_AHEAD);
        }
        acquire.attach(acquisition);
        return promise;
    }

    public static Promise<?> close(@Nullable AutoCloseable resource) throws Exception {
        if (resource != null) {
            resource.close();
        }
        return Promise.resolve();
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        if (!walk.withdraw(this, stopped)) {
            walk.continueOn(loop(), stopped, later -> {
                if (acquisition != null) {
                    acquisition.keepFromEnding();
                }
            });
        }
    }

    /** Its resource has been released by then. */
    @Override
    protected boolean passesValueOn() {
        return false;
    }

    @Override
    protected void passTo(Owner cleanup) {
        if (acquisition != null) {
            acquisition.entry.passTo(cleanup);
        }
    }

    @Override
    protected void forEachSource(int limit, Consumer<Cell<?>> action) {
        Reaction acquiring = acquisition;
        (acquiring != null ? acquiring : this).withSource(action);
    }

    /** A reaction of its own, so that it stays attached when the promise is cancelled. */
    private final class Acquisition<R extends @Nullable Object> extends Reaction {
        private final CheckedFunction1<? super R, ? extends Promise<?>> use;
        private final CheckedFunction1<? super R, ? extends Promise<?>> release;
        private final @Nullable Context releaseContext = Context.capture();

        /** Set while the promise has been cancelled and this keeps it from ending. */
        private @Nullable Overdue overdue;

        final Entry entry = new Entry();

        Acquisition(
                CheckedFunction1<? super R, ? extends Promise<?>> use,
                CheckedFunction1<? super R, ? extends Promise<?>> release) {
            super(Using.this.loop);
            this.use = use;
            this.release = release;
        }

        /** A cancelled {@code using} has ended only when it has released, or has got nothing to release (C4). */
        void keepFromEnding() {
            if (entry.givenUp) {
                return;
            }
            cancelledOwner().hold();
            overdue = Overdue.watch(loop(), releaseContext, this::overdueReport);
        }

        /** If the loop has closed and the resource still arrives, the shared loop releases it (L2). */
        private void stopHoldingUp(boolean report) {
            entry.givenUp = true;
            entry.leave();
            if (overdue == null) {
                return;
            }
            if (overdue.dismiss() && report) {
                loop().report(overdueReport(), releaseContext);
            }
            overdue = null;

            cancelledOwner().release();
        }

        private Throwable overdueReport() {
            return Overdue.report(
                    Using.this,
                    "A using was cancelled 5 s ago, and its acquisition has not finished, so cleanup further out is"
                            + " still waiting. Give the acquisition a limit of its own. Its release is "
                            + release.getClass().getName() + ".",
                    outcome() instanceof Failure cancelled
                            ? cancelled.error.getStackTrace()
                            : new StackTraceElement[0]);
        }

        @Override
        public @Nullable Job run(Loop here) {
            acquisition = null;
            Job next = useAndRelease(takeSource(), here);
            stopHoldingUp(false);
            return next;
        }

        private @Nullable Job useAndRelease(Cell<?> acquired, Loop here) {
            if (acquired.outcome() instanceof Failure) {
                return passOn(acquired, here);
            }
            R resource = Outcomes.<R>value(acquired.outcome());
            Release released = new Release(here, () -> release.apply(resource), releaseContext);
            released.cleanUpAfterSettling(startUse(resource, here));
            followAtOnce(released);
            if (peek() instanceof Failure cancelled) {
                Cancellation.withdrawNow(Using.this, cancelled.owner);
            }
            return null;
        }

        private Cell<?> startUse(R resource, Loop here) {
            try {
                return isPending() ? toFollow(use.apply(resource)) : DONE;
            } catch (Throwable error) {
                return Cell.rejected(error, here);
            }
        }

        @Override
        public @Nullable Job runOrphaned(Loop shared) {
            Cancellation.cancelForClosedLoop(Using.this);
            return run(shared);
        }

        /** A closing loop lets an acquisition's offloaded work finish. Anything else may never come, and gets a second. */
        private final class Entry extends PromiseWait implements LaterChecks.Check {
            boolean givenUp;

            Entry() {
                super(Using.this);
            }

            @Override
            protected void claimNeededWork(Set<Object> visited) {
                AwaitedWork.forEach(Acquisition.this, visited, Cell::letFinish);
            }

            @Override
            protected void cutShort() {
                super.cutShort();
                loop().laterChecks().add(this, PATIENCE_NANOS);
            }

            @Override
            public boolean isNeeded() {
                return kind() != null;
            }

            @Override
            public void run(ErrorReporter errors) {
                List<Cell<?>> awaited = new ArrayList<>();
                AwaitedWork.forEach(Acquisition.this, new HashSet<>(), awaited::add);
                if (awaited.stream().anyMatch(Cell::letFinish)) {
                    loop().laterChecks().add(this, PATIENCE_NANOS);
                } else {
                    stopHoldingUp(false);
                }
            }

            @Override
            protected void abandon() {
                stopHoldingUp(true);
            }

            @Override
            protected void describe(Dump dump) {
                dump.count("using that is still acquiring");
            }
        }
    }

    private static final class Release extends Finally<@Nullable Object> {
        Release(Loop loop, Work<?> release, @Nullable Context context) {
            super(loop, release, context, true);
        }

        /** As in try-with-resources, the use's error wins. But nobody reads a cancellation, so that doesn't. */
        @Override
        Object cleanupFailed(Object useOutcome, Failure releaseFailure) {
            if (!(useOutcome instanceof Failure failure) || failure.error instanceof CancellationException) {
                return super.cleanupFailed(useOutcome, releaseFailure);
            }
            if (failure.error == releaseFailure.error) {
                releaseFailure.discard();
                return failure.passedOn();
            }
            failure.error.addSuppressed(releaseFailure.error);
            return failure.renewed();
        }
    }
}
