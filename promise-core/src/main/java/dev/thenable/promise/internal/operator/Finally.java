package dev.thenable.promise.internal.operator;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.Fields;
import dev.thenable.loop.internal.wait.Dump;
import dev.thenable.loop.internal.wait.Wait;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import dev.thenable.promise.internal.kernel.AwaitedWork;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.kernel.PromiseWait;
import dev.thenable.promise.internal.kernel.Reaction;
import dev.thenable.promise.internal.kernel.UserCode;
import io.vavr.CheckedRunnable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * JavaScript's {@code finally} (O2). The cleanup runs once, whether the source settles or this promise is cancelled,
 * after any stopped work has ended. Nothing withdraws from the cleanup's promise (C4).
 */
public class Finally<T extends @Nullable Object> extends Cell<T> {

    private static final VarHandle OWNER = Fields.handle(MethodHandles.lookup(), Finally.class, "owner", Owner.class);

    /** JavaScript's {@code finally} passes the outcome on this much later than it runs an action that returns nothing. */
    private static final byte TICKS_AFTER_ACTION = 2;

    private final boolean waits;
    private byte ticksLeft;

    /** If it waits, {@link Work} that gives a promise, and otherwise the user's {@link CheckedRunnable}. */
    private @Nullable Object cleanup;

    private @Nullable Context context;

    /** The source, from when it has settled until this promise has. Null if this one withdrew from it. */
    private @Nullable Cell<?> settledSource;

    /** Any thread may make it. An action that waits for nothing and is never cancelled gets by without. */
    private volatile @Nullable Owner owner;

    /** Null unless it has had to wait for something. Made before it is attached, or else on the loop. */
    private @Nullable Entry entry;

    Finally(Loop loop, Object cleanup, @Nullable Context context, boolean waits) {
        super(loop);
        this.cleanup = cleanup;
        this.context = context;
        this.waits = waits;
    }

    public static <T extends @Nullable Object> Promise<T> waiting(
            Cell<T> source, Callable<? extends Promise<?>> cleanup) {
        return after(source, (Work<?>) cleanup::call, true);
    }

    public static <T extends @Nullable Object> Promise<T> withoutWaiting(Cell<T> source, CheckedRunnable action) {
        return after(source, action, false);
    }

    private static <T extends @Nullable Object> Promise<T> after(Cell<T> source, Object cleanup, boolean waits) {
        ThreadState state = ThreadState.current();
        Finally<T> promise = new Finally<>(source.loopForSteps(state), cleanup, Context.captureIn(state), waits);
        promise.cleanUpAfterSettling(source);
        return promise;
    }

    final void cleanUpAfterSettling(Cell<?> work) {
        if (work.isPending()) {
            enter(Wait.Kind.CLEANUP_AHEAD);
        }
        work.attach(this);
    }

    private Entry enter(Wait.Kind kind) {
        if (entry == null) {
            entry = new Entry();
        }
        entry.enter(kind);
        return entry;
    }

    @Override
    protected final void passTo(Owner cleanup) {
        if (entry != null) {
            entry.passTo(cleanup);
        }
    }

    /** On a loop: runs cleanup within this call. If that waits for nothing, the promise has settled by its return. */
    public static Promise<?> now(Work<? extends Promise<?>> cleanup) {
        Loop here = Loop.current();
        Finally<?> promise = new Finally<@Nullable Object>(here, cleanup, Context.capture(), true);
        Cell<?> running = promise.beginCleanup();
        if (running != null && running.peekDelivered() != null) {
            promise.complete(Outcomes.passedOn(running.claim()));
        } else if (running != null) {
            promise.waitFor(running, here);
        }
        return promise;
    }

    private Owner owner() {
        if (owner == null) {
            OWNER.compareAndSet(this, null, Owner.ofCleanup(Context.ownerOf(context)));
        }
        return present(owner);
    }

    @Override
    public final @Nullable Job run(Loop here) {
        if (ticksLeft > 0) {
            return --ticksLeft > 0 ? this : completeQuickly(here);
        }
        settledSource = takeSource();
        if (settledSource.outcome() instanceof Failure failure && !failure.hasEnded()) {
            cleanUpAfter(failure.owner);
            return null;
        }

        return cleanUp(here);
    }

    @Override
    public final @Nullable Job runOrphaned(Loop shared) {
        if (ticksLeft == 0) {
            Cancellation.cancelForClosedLoop(this);
        }
        return run(shared);
    }

    /** Cancelled or not, it has ended when its cleanup has. */
    @Override
    protected final Owner newOwner() {
        return owner().hold() ? owner() : super.newOwner();
    }

    @Override
    protected final boolean passesValueOn() {
        return true;
    }

    /** If it is too late to withdraw, the cleanup is on its way already. */
    @Override
    protected final void stop(Cancellation walk, Owner stopped) {
        Cell<?> from = source;
        if (from != null && walk.withdraw(this, null)) {
            cleanUpAfter(from.stoppedWork());
        } else if (loop().inLoop() && settledSource != null && settledSource.outcome() instanceof Parcel) {
            Cell<?> inTransit = settledSource;
            settledSource = null;
            inTransit.unclaim(); // now, so that no later item overtakes it
        }
    }

    private void cleanUpAfter(@Nullable Owner stoppedWork) {
        enter(Wait.Kind.ENDING);
        owner().after(
                        stoppedWork,
                        () -> loop().schedule(new Job() {
                            @Override
                            public @Nullable Job run(Loop here) {
                                return cleanUp(here);
                            }
                        }));
    }

    private @Nullable Job cleanUp(Loop here) {
        Cell<?> running = beginCleanup();
        if (running == DONE) {
            if (here.hasNoMicrotasks()) {
                return completeQuickly(here);
            }
            ticksLeft = TICKS_AFTER_ACTION;
            return this;
        }
        if (running != null) {
            waitFor(running, here);
        }
        return null;
    }

    /** Returns the cleanup's promise, or null if it threw and this promise is complete. */
    private @Nullable Cell<?> beginCleanup() {
        try {
            Cell<?> running = (Cell<?>) callCleanup();
            if (running == null || running == this) {
                throw new IllegalStateException("A cleanup returned " + (running == null ? "null" : "its own promise")
                        + ". Return the promise of the cleanup's work, or Promise.resolve() if there is none.");
            }
            return running;
        } catch (Throwable error) {
            complete(Outcomes.ofThrown(error));
            return null;
        }
    }

    private void waitFor(Cell<?> running, Loop here) {
        CleanupWait wait = new CleanupWait(here);
        if (running.isPending()) {
            enter(Wait.Kind.CLEANUP).cleanupWait = wait;
        }
        running.attach(wait);
    }

    private @Nullable Object callCleanup() throws Throwable {
        Object code = present(cleanup);
        Context within = waits || owner != null ? Context.withOwner(context, owner()) : context;
        cleanup = null;
        context = null;
        return within == null
                ? call(code)
                : within.<@Nullable Object, Throwable>callWithoutFail(() -> call(code), UserCode::report);
    }

    private @Nullable Object call(Object code) throws Throwable {
        if (waits) {
            return ((Work<?>) code).call();
        }
        ((CheckedRunnable) code).run();
        return DONE;
    }

    /** The common case, a value and a cleanup that waited for nothing, hands its successor straight to the loop. */
    private @Nullable Job completeQuickly(Loop here) {
        Cell<?> from = settledSource;
        Object outcome = from == null || owner != null ? null : from.outcome();
        Job next =
                outcome == null || outcome instanceof Failure ? null : trySettleLast(Outcomes.passedOn(outcome), here);
        if (next == null) {
            complete(Outcomes.NULL);
        } else {
            leave();
        }
        settledSource = null;
        return next;
    }

    private void complete(Object cleanupOutcome) {
        Cell<?> from = settledSource;
        settledSource = null;
        Object outcome = from != null && isPending() ? from.outcome() : Outcomes.NULL;
        Object result =
                cleanupOutcome instanceof Failure failed ? cleanupFailed(outcome, failed) : Outcomes.passedOn(outcome);
        boolean cancelled = !settle(result);
        if (from != null && (cancelled || (outcome instanceof Parcel && result instanceof Failure))) {
            from.unclaim();
        }
        if (cancelled && cleanupOutcome instanceof Failure failed) {
            failedTooLate(failed); // only the cleanup's error is its own to report
        }
        if (cancelled || owner != null) {
            owner().release();
        }
        leave();
    }

    private void leave() {
        if (entry != null) {
            entry.leave();
            entry = null;
        }
    }

    /** Which outcome this promise takes. As in JavaScript, the cleanup's error replaces the source's outcome. */
    Object cleanupFailed(Object sourceOutcome, Failure cleanupFailure) {
        if (sourceOutcome instanceof Failure replaced) {
            replaced.ignore();
        }
        return cleanupFailure;
    }

    /** Takes two ticks once the cleanup's promise has settled, as JavaScript's inner {@code then} does. */
    private final class CleanupWait extends Reaction {
        private boolean firstTick = true;

        CleanupWait(Loop here) {
            super(here);
        }

        @Override
        public @Nullable Job run(Loop here) {
            if (firstTick) {
                firstTick = false;
                return this;
            }

            complete(Outcomes.passedOn(takeSource().outcome()));
            return null;
        }
    }

    private final class Entry extends PromiseWait {
        @Nullable
        CleanupWait cleanupWait;

        Entry() {
            super(Finally.this);
        }

        @Override
        protected void claimNeededWork(Set<Object> visited) {
            if (cleanupWait != null) {
                AwaitedWork.adopt(cleanupWait, Finally.this.owner(), visited);
            }
        }

        @Override
        protected void describe(Dump dump) {
            dump.count(kind() == Kind.CLEANUP ? "cleanup under way" : "cleanup yet to run");
        }
    }
}
