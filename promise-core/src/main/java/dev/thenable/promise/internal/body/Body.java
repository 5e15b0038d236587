package dev.thenable.promise.internal.body;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.body.Bodies;
import dev.thenable.loop.internal.body.LiveBody;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.core.OnLoop;
import dev.thenable.loop.internal.owner.Cleanups;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.AwaitedWork;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Overdue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The promise of an async body, and its reaction to whatever it awaits (A1, A3, L1). This class decides what each await
 * does; a subclass knows how to run and suspend the code. Fields are for its loop only.
 */
public abstract class Body<T extends @Nullable Object> extends Cell<T> implements LiveBody, Cleanups.Running {
    /** An abandoned body that awaits this often is looping on its own catch. */
    private static final int PATIENCE = 100;

    /** Each body that runs inside another's call takes a few frames of the loop's stack (W5). */
    static final int MAX_NESTED = 200;

    private enum Life {
        NEW,
        RUNNING,
        UNWINDING,
        ABANDONED,
        ENDED
    }

    /**
     * Only moves down the table. Cancelling settles the promise at once, and reaches this at the next await.
     *
     * <pre>
     *  life       an await                            its work belongs to   moves on when
     *  NEW        -                                   its starter's owner   it starts, or is cancelled first
     *  RUNNING    suspends; throws once if cancelled  the same              an await has thrown, or it returns
     *  UNWINDING  suspends                            its own cleanup       it returns, or the loop has closed
     *  ABANDONED  throws                              the same              it returns
     *  ENDED      -                                   -
     * </pre>
     */
    private Life life = Life.NEW;

    private Owner owner = Context.owner();
    private Bodies.@Nullable Entry entry;

    /** Who gets an error that the body throws after it was cancelled, in place of the loop's error handler. */
    private @Nullable Consumer<Failure> lateErrors;

    /** Set from the first time that it suspends while unwinding. */
    private @Nullable Overdue overdue;

    /** A generator waits for its reader without a promise, which would outlive each young collection. */
    private boolean paused;

    private boolean woken;

    /** Set while {@link #cancelAndUnwind} cancels it. Cleared if that is then to resume it. */
    private boolean cancellerResumes;

    /** The job that was queued to end its pause has been overtaken by {@link #cancelAndUnwind}. */
    private boolean wakeupIsStale;

    /** It has taken an item for its next await, and no cancellation has reached its loop since. */
    private boolean taking;

    private short abandonedAwaits;

    Body(Loop loop) {
        super(loop);
    }

    /** The body that this thread is running. */
    public static @Nullable Body<?> current() {
        return ThreadState.current() instanceof OnLoop state ? (Body<?>) state.body : null;
    }

    /**
     * For code that is about to take what can't be given back (S2). False in a body whose next await will throw without
     * withdrawing (A3). Otherwise, a cancel from another thread will count as having come after that await began.
     */
    public static boolean mayTake() {
        Body<?> body = current();
        if (body == null) {
            return true;
        }
        body.taking = body.isPending();
        return body.taking || body.life == Life.UNWINDING;
    }

    /** On the loop: false if it must begin in the next microtask. */
    boolean mayStartInCaller() {
        return true;
    }

    /** Runs the code up to its first suspension. Throws only if it can't be run. */
    abstract void startCode();

    /** Runs the code up to its next suspension. */
    abstract void resumeCode();

    /** Likewise, from within other code of the loop. */
    abstract void resumeCodeInCaller();

    /** Stops the running code for good, or else is followed by a suspension that nothing ends. */
    abstract void freezeCode();

    /** That of the suspended code. */
    abstract @Nullable Context context();

    /** Whether the code that started or resumed it is waiting for its next suspension. */
    abstract boolean callerWaits();

    /** A refusal is the caller's loop's to watch: a closing loop would report it before anybody could handle it. */
    public final Promise<T> launchOrRefuse() {
        try {
            startOrPost();
            return this;
        } catch (RejectedExecutionException refused) {
            return Cell.rejected(refused, Loop.current());
        }
    }

    final void launch(Consumer<Failure> lateErrors) {
        this.lateErrors = lateErrors;
        launch();
    }

    /** For a body whose promise is known already. */
    public final void launch() {
        try {
            startOrPost();
        } catch (RejectedExecutionException refused) {
            end(new Failure(refused));
        }
    }

    /** Any thread: on its loop the body starts now, and from elsewhere as a task (A1). */
    private void startOrPost() {
        if (!loop().inLoop()) {
            loop().execute(this::start);
        } else if (mayStartInCaller()) {
            start();
        } else {
            dispatch();
        }
    }

    private void start() {
        if (!isPending()) {
            end(Outcomes.NULL);
            return;
        }
        life = Life.RUNNING;
        entry = loop().bodies().add(this);
        try {
            startCode();
        } catch (Throwable noThread) {
            end(new Failure(noThread));
        }
    }

    /** The code has returned or thrown, or will never start. */
    void end(Object outcome) {
        if (life != Life.NEW) {
            dismissAsker();
        }
        leaveLoop();
        life = Life.ENDED;
        finish(outcome);
        lateErrors = null;
    }

    private void leaveLoop() {
        if (entry != null) {
            loop().bodies().remove(entry);
            entry = null;
        }
        if (overdue != null) {
            overdue.dismiss();
            overdue = null;
            loop().cleanups().remove(this);
        }
    }

    /** The outcome that {@code await} is to return or throw, or null if the code must suspend until it is resumed. */
    final @Nullable Object beginWait(Cell<?> promise) {
        if (loop().bodies().areAbandoned()) {
            return refuseAbandoned();
        }
        boolean cancelled = life == Life.RUNNING && !isPending();
        if (cancelled && !taking) {
            return throwCancellation();
        }
        taking = false;
        Object outcome = promise.peekDelivered();
        if (outcome != null && !cancelled && !callerWaits() && loop().skipJob()) {
            promise.claim();
            return outcome;
        }
        StackRoom.require();
        if (life == Life.UNWINDING && overdue == null) {
            overdue = Overdue.watch(loop(), Context.running(), this::overdueReport);
            loop().cleanups().add(this);
        }
        dismissAsker();
        promise.attach(this);
        return null;
    }

    /** In place of {@link #beginWait}, for a body that is not cancelled: the code must suspend until {@link #wake}. */
    final void beginPause() {
        paused = true;
    }

    /** Any thread. Ends a pause in a microtask, as if it were the await of a promise that is fulfilled now. */
    public final void wake() {
        if (!loop().inLoop()) {
            loop().schedule(Job.of(this::wakeHere));
        } else {
            wakeHere();
        }
    }

    /** On the loop. Like {@link #wake}, and the code can then {@link #takeAsker}. False if it is not paused. */
    public final boolean wakeFor(Waits.Asker asker) {
        if (!paused) {
            return false;
        }
        paused = false;
        woken = true;
        dispatchFor(asker);
        return true;
    }

    /** On the loop. Ends a pause, and runs the code to its next suspension. False if that can't be done now. */
    public final boolean wakeInCaller() {
        if (!paused || loop().bodies().nestedStarts >= MAX_NESTED) {
            return false;
        }
        StackRoom.require();
        paused = false;
        woken = true;
        resumeCodeInCaller();
        return true;
    }

    /** Cancels it. On its loop, its cleanup runs within this call until it has to wait (S3). */
    public final void cancelAndUnwind(String reason) {
        if (!loop().inLoop() || loop().bodies().nestedStarts >= MAX_NESTED) {
            Cancellation.cancelWithoutTrace(this, reason);
            return;
        }
        cancellerResumes = true;
        Cancellation.cancelWithoutTrace(this, reason);
        if (!cancellerResumes) {
            resumeCodeInCaller();
        }
        cancellerResumes = false;
    }

    abstract void dispatchFor(Waits.Asker asker);

    /** For the body's own code. */
    public abstract Waits.@Nullable Asker takeAsker();

    private void dismissAsker() {
        Waits.Asker asker = takeAsker();
        if (asker != null) {
            asker.notServed();
        }
    }

    private void wakeHere() {
        if (paused) {
            paused = false;
            woken = true;
            dispatch();
        }
    }

    /** The outcome of the await that the code has been resumed in. Null after a pause that was woken. */
    final @Nullable Object endWait() {
        if (owner != Owner.ORDINARY) {
            present(ThreadState.current()).setOwner(owner); // cleanup may have adopted it meanwhile
        }
        if (woken) {
            woken = false;
            return null;
        }
        if (source == null) {
            return loop().bodies().areAbandoned() ? present(refuseAbandoned()) : throwCancellation();
        }
        Object outcome = takeSource().outcome();
        if (life == Life.RUNNING && outcome instanceof Failure && !isPending()) {
            unwind();
        }
        return outcome;
    }

    private Object throwCancellation() {
        unwind();
        return outcome();
    }

    private void unwind() {
        life = Life.UNWINDING;
        owner = cancelledOwner();
        present(ThreadState.current()).setOwner(owner);
    }

    /** Gets sterner with a body that swallows what it is thrown, since the closing loop waits for it (L1). */
    private @Nullable Object refuseAbandoned() {
        life = Life.ABANDONED;
        String message = "Event loop " + loop().name() + " has closed, so this body can't await. Let it return";
        if (++abandonedAwaits > 2 * PATIENCE) {
            leaveLoop();
            freezeCode();
            return null;
        }
        return new Failure(abandonedAwaits > PATIENCE ? new Abandoned(message) : new CancellationException(message));
    }

    private Throwable overdueReport() {
        return Overdue.report(
                this,
                "An async body was cancelled 5 s ago and has not ended. This is its stack. Probably it has swallowed"
                        + " the CancellationException: let that pass, and keep cleanup short.",
                stack());
    }

    @Override
    public final @Nullable Job run(Loop here) {
        if (life == Life.NEW) {
            start();
        } else if (!dropStaleWakeup()) {
            resumeCode();
        }
        return null;
    }

    final boolean hasStaleWakeup() {
        return wakeupIsStale;
    }

    final boolean dropStaleWakeup() {
        boolean stale = wakeupIsStale;
        wakeupIsStale = false;
        return stale;
    }

    /** If it had started, it has been abandoned. */
    @Override
    public final @Nullable Job runOrphaned(Loop shared) {
        if (life == Life.NEW) {
            cutShort();
            end(Outcomes.NULL);
        }
        return null;
    }

    @Override
    public final Owner owner() {
        return owner;
    }

    @Override
    protected final Owner newOwner() {
        return Owner.ofCleanup(owner);
    }

    @Override
    protected final void passTo(Owner cleanup) {
        owner = cleanup;
    }

    @Override
    public final void adoptAwaitedWork(Set<Object> visited) {
        AwaitedWork.adopt(this, owner, visited);
    }

    @Override
    public final void cutShort() {
        Cancellation.cancelForClosedLoop(this);
    }

    @Override
    public final void abandon() {
        if (overdue == null || overdue.dismiss()) {
            loop().report(
                            Overdue.report(
                                    this,
                                    "An async body was still alive 5 s after its loop began to close, and is abandoned. This is its"
                                            + " stack. Let CancellationException pass, and keep cleanup short.",
                                    stack()),
                            context());
        }
        cutShort();
        // What it awaits now is cleanup, which is never cancelled (C4).
        if (source != null) {
            takeSource().remove(this);
        }
        resumeCode();
    }

    @Override
    protected final boolean endsLater() {
        return true;
    }

    @Override
    protected final void stop(Cancellation walk, Owner stopped) {
        walk.onLoop(loop(), stopped, onLoop -> interruptAwait(onLoop, stopped));
    }

    private void interruptAwait(Cancellation walk, Owner stopped) {
        taking = false;
        if (life != Life.RUNNING) {
            return;
        }
        Owner upstream = Owner.ofStoppedWork();
        stopped.waitFor(upstream);
        if (woken && cancellerResumes) {
            woken = false;
            paused = wakeupIsStale = true;
        }
        boolean withdrew = paused || walk.withdraw(this, upstream);
        paused = false;
        walk.afterwards(() -> {
            upstream.release();
            if (withdrew && upstream.hasEnded() && cancellerResumes) {
                cancellerResumes = false;
            } else if (withdrew && upstream.hasEnded()) {
                dispatch();
            } else if (withdrew) {
                loop().scheduleAfterMicrotasks(this); // inner cleanup that waits for nothing goes first (C4)
            }
        });
    }

    @Override
    public final void failedTooLate(Failure failure) {
        if (failure.error instanceof Abandoned) {
            return; // reported when it was abandoned
        }
        if (lateErrors != null) {
            lateErrors.accept(failure);
        } else {
            super.failedTooLate(failure);
        }
    }

    /** Passes a {@code catch (Exception e)}. */
    private static final class Abandoned extends Error {
        private static final long serialVersionUID = 1;

        Abandoned(String message) {
            super(message);
        }
    }
}
