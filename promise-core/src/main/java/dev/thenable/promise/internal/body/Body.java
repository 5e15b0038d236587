package dev.thenable.promise.internal.body;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.body.BodyThread;
import dev.thenable.loop.internal.body.LiveBody;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.core.OnLoop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.loop.internal.wait.Wait;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.LateValue;
import dev.thenable.promise.internal.kernel.Outcomes;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The promise of an async body, and its reaction to whatever it awaits. This class decides what each await does (A3,
 * A7); a subclass knows how to run and suspend the code. Fields are for its loop only.
 */
public abstract class Body<T extends @Nullable Object> extends Cell<T> implements LiveBody {
    /** Each body that runs inside another's call takes a few frames of the loop's stack (W5). */
    private static final int MAX_NESTED = 200;

    private enum Life {
        NEW,
        RUNNING,
        CANCEL_DUE,
        UNWINDING,
        ENDED
    }

    /**
     * Only moves down the table. A cancel settles the promise at once, on any thread, and reaches this on the loop.
     *
     * <pre>
     *  life        an await                                          moves on when
     *  NEW         -                                                 it starts, or is cancelled first
     *  RUNNING     suspends until its promise has settled            it is cancelled, or returns
     *  CANCEL_DUE  withdraws, waits for the work that this stopped,  an await has thrown, or it returns
     *              and throws, unless that work returned a value
     *  UNWINDING   suspends, and all its work is cleanup             it returns
     *  ENDED       -
     * </pre>
     */
    private Life life = Life.NEW;

    private Owner owner = Context.owner();
    private @Nullable BodyWait entry;

    /** Who gets an error that the body throws after it was cancelled, in place of the loop's error handler. */
    private @Nullable Consumer<Failure> lateErrors;

    /** What an await threw last. If the body throws that too, it has not handled it. */
    private @Nullable Failure lastError;

    /** If that error has more by the end, a {@code close()} has failed, which is news. */
    private int lastSuppressed;

    /** Null until a cancel or a closing loop has reached it. */
    private @Nullable Stopping stopping;

    Body(Loop loop) {
        super(loop);
    }

    /** The body that this thread is running. */
    public static @Nullable Body<?> current() {
        return ThreadState.current() instanceof OnLoop state ? (Body<?>) state.body : null;
    }

    /**
     * Whether the caller is a body whose next await will withdraw. Work that it starts waits a microtask for that. With a
     * head start it could open what nobody closes, or return one value after another and so put the cancel off for ever.
     */
    public static boolean isCancelDueHere() {
        Body<?> body = current();
        return body != null && body.isCancelDue();
    }

    private boolean isCancelDue() {
        return life == Life.CANCEL_DUE || (life == Life.RUNNING && !isPending());
    }

    /** On the loop: false if it must begin in the next microtask. */
    boolean mayStartInCaller() {
        return true;
    }

    /** On the loop: whether its stack has room for one more body inside another's call. */
    final boolean mayRunInCaller() {
        return loop().bodies().nestedStarts < MAX_NESTED;
    }

    /** Runs the code up to its first suspension. Throws only if it can't be run. */
    abstract void startCode();

    /** Runs the code up to its next suspension. */
    abstract void resumeCode();

    /** Likewise, from within other code of the loop. */
    abstract void resumeCodeInCaller();

    /** Stops the running code for good, or else is followed by a suspension that nothing ends. */
    abstract void freezeCode();

    /** The context of the suspended code. */
    abstract @Nullable Context context();

    /** Whether the code that started or resumed it is waiting for its next suspension. */
    abstract boolean callerWaits();

    // Starting and ending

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
        if (isCancelDueHere()) {
            Loop.current().schedule(Job.of(this::launch));
        } else if (!loop().inLoop()) {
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
        try {
            entry = new BodyWait(this);
            entry.enter(Wait.Kind.BODY);
            startCode();
        } catch (Throwable noThread) {
            end(new Failure(noThread));
        }
    }

    /** The code has returned or thrown, or will never start. */
    void end(Object outcome) {
        leaveLoop();
        life = Life.ENDED;
        finish(
                outcome instanceof Failure failure && failure.error.getSuppressed().length == lastSuppressed
                        ? failure.after(lastError)
                        : outcome);

        lateErrors = null;
        lastError = null;
    }

    final void leaveLoop() {
        if (entry != null) {
            entry.leave();
            entry = null;
        }
        if (stopping != null) {
            stopping.end();
            stopping = null;
        }
    }

    @Override
    public final void failedTooLate(Failure failure) {
        if (Stopping.isRefusal(failure)) {
            return; // reported when it was abandoned
        }
        if (lateErrors != null) {
            lateErrors.accept(failure);
        } else {
            super.failedTooLate(failure);
        }
    }

    // Awaiting

    /** The outcome that {@code await} is to return or throw, or null if the code must suspend until it is resumed. */
    final @Nullable Object beginWait(Cell<?> promise) {
        if (loop().bodies().areAbandoned()) {
            return stopping().refuseAwait();
        }
        if (isCancelDue()) {
            beginCancelledWait(promise);
            return null;
        }
        Object outcome = promise.peekDelivered();
        if (outcome != null && workToOutlast(outcome) == null && !callerWaits() && loop().skipJob()) {
            return received(promise.claim());
        }
        StackRoom.require();
        if (life == Life.UNWINDING && stopping().watchCleanup()) {
            present(entry).enter(Wait.Kind.CLEANUP);
        }
        promise.attach(this);
        return null;
    }

    private void beginCancelledWait(Cell<?> promise) {
        StackRoom.require();
        // A cancel from another thread may have come after this work was started, which has had time to finish.
        boolean mayHoldResult = life == Life.RUNNING && promise.endsLater();
        life = Life.CANCEL_DUE;
        if (!promise.isPending() && !mayHoldResult) {
            source = promise; // not enlisted, since an outcome that is waiting for a task would then be delivered
            promise.claim();
            refuseOutcome();
        } else if (promise.enlist(this)) {
            Cancellation.walk(this::withdraw);
        } else if (mayHoldResult) {
            dispatch();
        } else {
            refuseOutcome();
        }
    }

    @Override
    protected final void stop(Cancellation walk, Owner stopped) {
        walk.onLoop(loop(), stopped, onLoop -> {
            if (life == Life.RUNNING) {
                life = Life.CANCEL_DUE;
                withdraw(onLoop);
            }
        });
    }

    /** If that is too late, the outcome is on its way, and {@link #run} decides. */
    private void withdraw(Cancellation walk) {
        Cell<?> awaited = source;
        if (awaited != null && walk.tryWithdraw(this, null)) {
            resumeAfterEndOf(awaited);
        }
    }

    private void refuseOutcome() {
        Cell<?> awaited = takeSource();
        awaited.unclaim();
        resumeAfterEndOf(awaited);
    }

    final void resumeAfterEndOf(Cell<?> awaited) {
        cancelledOwner().after(awaited.stoppedWork(), this::dispatch);
    }

    @Override
    protected final LateValue lateValue() {
        return stopping().lateValue;
    }

    @Override
    public final @Nullable Job run(Loop here) {
        if (life == Life.NEW) {
            start();
            return null;
        }
        Object arrived = source == null ? null : source.outcome();
        Owner stoppedWork = workToOutlast(arrived);
        if (arrived instanceof Failure failure && isCancelDue() && isPartOfCancel(failure)) {
            life = Life.CANCEL_DUE;
            refuseOutcome();
        } else if (stoppedWork != null) {
            stoppedWork.whenEnded(this::dispatch);
        } else {
            resumeCode();
        }
        return null;
    }

    /** Work that a failure has stopped may be using what the body is about to close. */
    private static @Nullable Owner workToOutlast(@Nullable Object outcome) {
        return outcome instanceof Failure failure ? failure.othersStillStopping() : null;
    }

    @Override
    public final @Nullable BodyThread resumes() {
        return source == null || source.outcome() instanceof Failure ? null : thread();
    }

    /**
     * An error that had arrived is thrown first, and the cancellation at the next await. But one from the same cancel
     * would send the body into its {@code finally}, for the cancellation to strike there.
     */
    @SuppressWarnings("ReferenceEquality")
    private boolean isPartOfCancel(Failure arrived) {
        return arrived.error instanceof CancellationException
                || arrived.error == ((Failure) outcome()).error.getCause();
    }

    /** The outcome of the await that the code has been resumed in. */
    final Object endWait() {
        if (owner != Owner.ORDINARY) {
            present(ThreadState.current()).setOwner(owner); // it may have become part of a cleanup
        }
        if (source != null) {

            return received(takeSource().outcome());
        }
        if (loop().bodies().areAbandoned()) {
            return present(stopping().refuseAwait());
        }
        Object returned = lateValue().take();
        if (returned != null) {
            return returned;
        }
        life = Life.UNWINDING;
        owner = cancelledOwner();
        present(ThreadState.current()).setOwner(owner);
        return outcome();
    }

    private Object received(Object outcome) {
        if (outcome instanceof Failure failure) {
            lastError = failure;
            lastSuppressed = failure.error.getSuppressed().length;
        }
        return outcome;
    }

    final Stopping stopping() {
        if (stopping == null) {
            stopping = new Stopping(this);
        }
        return stopping;
    }

    // Closing

    /** If it had started, it has been abandoned. */
    @Override
    public final @Nullable Job runOrphaned(Loop shared) {
        if (life == Life.NEW) {
            Cancellation.cancelForClosedLoop(this);
            end(Outcomes.NULL);
        }
        return null;
    }

    final Owner owner() {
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
    public final boolean endsLater() {
        return true;
    }

    @Override
    protected final boolean isCounted() {
        return false;
    }
}
