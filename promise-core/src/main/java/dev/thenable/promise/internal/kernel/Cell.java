package dev.thenable.promise.internal.kernel;

import static dev.thenable.loop.internal.support.Arguments.required;
import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.Fields;
import dev.thenable.promise.Promise;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of every promise. A derived promise is also its source's {@link Reaction} and its loop's job, so
 * a step in a chain is one object.
 */
public non-sealed class Cell<T extends @Nullable Object> extends Reaction implements Promise<T> {
    private static final VarHandle STATE = Fields.handle(MethodHandles.lookup(), Cell.class, "state", Object.class);

    /** When an attempt to settle a pending promise goes ahead. */
    public enum Guard {
        ALWAYS,
        /** A resolver's call, unless an earlier {@code follow} has won. */
        UNLESS_LOCKED_IN,
        /** A cancellation under C2, unless a consumer wants the promise. Only within {@link Cell#removeAnd}. */
        IF_UNWANTED
    }

    /**
     * Any thread changes this, by compare-and-set. It leaves a {@link Consumers} only under that object's lock.
     *
     * <pre>
     *  pending   null &lt;-- attach, remove --&gt; Reaction -- attach --&gt; Consumers
     *             no consumer                 one                    any number
     *                  '---------------- settle ----------------------'
     *                       |                          |
     *  settled           outcome &lt;---- arrived ---- Delivery
     *                  (see Outcomes)             an outcome that is crossing to other loops
     * </pre>
     *
     * A {@link Recursion} may swap the one reaction for a {@code Round}, and on a later read swaps that for a reaction
     * again or for the outcome.
     */
    private volatile @Nullable Object state;

    /** A combinator that no longer listens has answered for this promise's error (C7). */
    private volatile boolean handled;

    protected Cell(@Nullable Loop loop) {
        super(loop);
        if (Trace.ON) {
            Trace.made(this);
        }
    }

    public static <T extends @Nullable Object> Cell<T> fulfilled(@Nullable Object value) {
        Cell<T> cell = new Cell<>(null);
        STATE.setRelease(cell, Outcomes.ofValue(value));
        return cell;
    }

    public static <T extends @Nullable Object> Cell<T> rejected(Throwable error, Loop home) {
        Failure failure = Outcomes.ofThrown(error);
        Cell<T> cell = new Cell<>(home);
        cell.prepare(failure, 0);
        STATE.setRelease(cell, failure);
        cell.watchIfUnhandled();
        return cell;
    }

    public static <T extends @Nullable Object> Cell<T> of(Promise<T> promise, String name) {
        return (Cell<T>) required(promise, name);
    }

    // Reading

    public final boolean isPending() {
        return isPending(read(false));
    }

    /** Never a {@code Round}. Unless that is put back, a pending one reads as null. */
    private @Nullable Object read(boolean putBack) {
        Object seen = state;
        if (!(seen instanceof Recursion.Round round)) {
            return seen;
        }
        round.recursion().update(this, round, putBack);
        return putBack || state != round ? read(putBack) : null;
    }

    final boolean hasState(Object expected) {
        return state == expected;
    }

    final boolean replaceState(Object expected, Object replacement) {
        return STATE.compareAndSet(this, expected, replacement);
    }

    private static boolean isPending(@Nullable Object state) {
        return state == null || state instanceof Reaction || state instanceof Consumers;
    }

    /** Null while pending. */
    public final @Nullable Object peek() {
        Object seen = read(false);
        return isPending(seen) ? null : seen instanceof Delivery delivery ? delivery.outcome : seen;
    }

    /** Null also while earlier reactions may still be waiting for the outcome, so that a shortcut keeps T4. */
    public final @Nullable Object peekDelivered() {
        Object seen = read(false);
        return isPending(seen) || seen instanceof Delivery ? null : seen;
    }

    /** Of a promise known to have settled. */
    public final Object outcome() {
        Object seen = present(state);
        return seen instanceof Delivery delivery ? delivery.outcome : seen;
    }

    /** By {@code cancel()} or C2, as opposed to being rejected with another promise's cancellation. */
    public final boolean wasCancelled() {
        return peek() instanceof Failure failure && failure.isOwnCancellation;
    }

    // Consumers

    /** Null if it has none, or has had several at once. */
    final @Nullable Reaction loneConsumer() {
        return state instanceof Reaction only ? only : null;
    }

    /** Has the reaction run once this promise has settled, and never inside this call (T2). */
    public final void attach(Reaction reaction) {
        if (!enlist(reaction)) {
            reaction.dispatch();
        }
    }

    /** Like {@link #attach}, but false if this promise has settled and the caller is to queue the reaction. */
    public final boolean enlist(Reaction reaction) {
        reaction.source = this;
        if (Trace.ON && reaction instanceof Cell<?> derived) {
            Trace.attached(derived, this);
        }
        Object seen = state;
        if (seen == null ? STATE.compareAndSet(this, null, reaction) : isValue(seen)) {
            return seen == null;
        }
        return enlistAmongOthers(reaction);
    }

    private static boolean isValue(Object state) {
        return !(isPending(state)
                || state instanceof Failure
                || state instanceof Delivery
                || state instanceof Recursion.Round);
    }

    private boolean enlistAmongOthers(Reaction reaction) {
        if (withConsumers(consumers -> {
            consumers.add(reaction);
            return true;
        })) {
            return true;
        }
        claim();
        return state instanceof Delivery delivery && delivery.join(reaction);
    }

    /** False if the reaction is not attached here, or this promise has settled and will run it. */
    public final boolean remove(Reaction reaction) {
        if (state == reaction && STATE.compareAndSet(this, reaction, null)) {
            return true;
        }
        return state instanceof Consumers && withConsumers(consumers -> consumers.remove(reaction));
    }

    /** Like {@link #remove}, and runs the action before anybody can settle this promise or attach to it. */
    final boolean removeAnd(Reaction reaction, Runnable action) {
        return withConsumers(consumers -> {
            boolean removed = consumers.remove(reaction);
            if (removed) {
                action.run();
            }
            return removed;
        });
    }

    /** Moves a reaction behind those that were attached after it. */
    final void moveLast(Reaction reaction) {
        if (state instanceof Consumers) {
            withConsumers(consumers -> {
                if (consumers.remove(reaction)) {
                    consumers.add(reaction);
                }
                return true;
            });
        }
    }

    /** Shuts out the resolver, on behalf of {@code follow}, and says whether this call won. */
    public final boolean lockIn() {
        return withConsumers(consumers -> {
            boolean first = !consumers.lockedIn;
            consumers.lockedIn = true;
            return first;
        });
    }

    /** Applies a change under the lock of a pending promise's consumers. False if it has settled. */
    private boolean withConsumers(Predicate<Consumers> change) {
        for (Object seen = read(true); isPending(seen); seen = read(true)) {
            if (seen instanceof Consumers consumers) {
                synchronized (consumers) {
                    if (state == consumers) {
                        return change.test(consumers);
                    }
                }
            } else {
                STATE.compareAndSet(this, seen, new Consumers((Reaction) seen));
            }
        }
        return false;
    }

    // Settling

    /** Any thread. Says whether this call won. */
    public final boolean settle(Object outcome) {
        return settle(outcome, Guard.ALWAYS);
    }

    public final boolean settle(Object outcome, Guard guard) {
        Object seen = state;
        if (seen instanceof Reaction only) {
            Loop target = only.loop;
            if (only.absorbs(outcome) && swapLone(only, outcome)) {
                only.absorb(outcome);
                return true;
            }
            if (target != null && target.inLoop() && swapLone(only, outcome)) {
                target.schedule(only);
                return true;
            }
        } else if (seen == null && !(outcome instanceof Failure) && STATE.compareAndSet(this, null, outcome)) {
            return true;
        }
        Delivery delivery = trySettle(outcome, guard);
        if (delivery != null) {
            delivery.send();
        }
        return delivery != null;
    }

    /**
     * For a job that ends by settling: returns a lone reaction of the same loop in place of queueing it.
     *
     * @return the job to queue next, or null
     */
    public final @Nullable Job settleLast(Object outcome, Loop here) {
        Job next = trySettleLast(outcome, here);
        if (next == null && !settle(outcome) && outcome instanceof Failure failure) {
            failedTooLate(failure);
        }
        return next;
    }

    /** Like {@link #settleLast}, with an outcome from a source, which keeps its error if a cancel came first (E3). */
    public final @Nullable Job settleLastFrom(Cell<?> settled, Object outcome, Loop here) {
        Job next = trySettleLast(outcome, here);
        if (next == null && !settle(outcome)) {
            settled.unclaim();
        }
        return next;
    }

    /** Like {@link #settleLast}, but does nothing unless there is a job to return. */
    public final @Nullable Job trySettleLast(Object outcome, Loop here) {
        return state instanceof Reaction only && only.loop == here && swapLone(only, outcome) ? only : null;
    }

    private boolean swapLone(Reaction only, Object outcome) {
        if (outcome instanceof Failure failure) {
            prepare(failure, 1);
        }
        return STATE.compareAndSet(this, only, outcome);
    }

    /** Settles without telling the reactions: the caller sends the delivery. Null if this call lost. */
    final @Nullable Delivery trySettle(Object outcome, Guard guard) {
        for (Object seen = read(true); isPending(seen); seen = read(true)) {
            Delivery delivery;
            if (seen instanceof Consumers consumers) {
                synchronized (consumers) {
                    if ((guard == Guard.UNLESS_LOCKED_IN && consumers.lockedIn)
                            || (guard == Guard.IF_UNWANTED && consumers.anyWantsSource())) {
                        return null;
                    }
                    delivery = state == consumers ? publish(consumers, consumers.toList(), outcome) : null;
                }
            } else if (seen instanceof Reaction only) {
                delivery = publish(only, List.of(only), outcome);
            } else {
                delivery = publish(null, List.of(), outcome);
            }
            if (delivery != null) {
                return delivery;
            }
        }
        return null;
    }

    private @Nullable Delivery publish(@Nullable Object expected, List<Reaction> reactions, Object outcome) {
        if (outcome instanceof Failure failure) {
            prepare(failure, reactions.size());
        }
        Delivery delivery = new Delivery(this, outcome, reactions);
        return STATE.compareAndSet(this, expected, delivery.state()) ? delivery : null;
    }

    /** Before the failure is published. */
    private void prepare(Failure failure, int consumers) {
        failure.startWithClaims(consumers);
        if (Trace.ON) {
            Trace.failed(this, failure.error);
        }
    }

    final void endDelivery(Object outcome) {
        state = outcome;
    }

    // Unhandled errors (E3, E4)

    /** The loop that this promise was made on or for. */
    protected Loop home() {
        return loop();
    }

    /** Counts a consumer that takes the outcome of this settled promise. */
    public final void claim() {
        if (outcome() instanceof Failure failure) {
            failure.addClaims(1);
        }
    }

    /** A consumer that was counted turned out to have withdrawn before delivery. */
    public final void unclaim() {
        if (outcome() instanceof Failure failure && failure.addClaims(-1) == 0) {
            watchIfUnhandled();
        }
    }

    public final void markHandled() {
        handled = true;
    }

    final void watchIfUnhandled() {
        if (outcome() instanceof Failure failure && !handled && failure.isReportable()) {
            home().laterChecks().add(failure, Failure.UNHANDLED_NANOS);
        }
    }

    /** This promise was cancelled first, so it can't carry the failure. */
    public void failedTooLate(Failure failure) {
        if (!(failure.error instanceof CancellationException)) {
            home().report(failure.error, failure.context());
        }
    }

    // Cancellation

    /** Whether there is work to stop when the last consumer withdraws (C2). */
    protected boolean stopsWhenUnwanted() {
        return true;
    }

    /** Whether a cancelled promise of this kind has not ended until it calls {@link #finish} (C4). */
    protected boolean endsLater() {
        return false;
    }

    /** The owner that this promise's work gets if it is cancelled now. */
    protected Owner newOwner() {
        return Owner.ofStoppedWork();
    }

    /**
     * Called once, on any thread, when this promise has been cancelled: stop the work, and withdraw (C2, C3).
     *
     * @param stopped to be kept from ending until that work has
     */
    protected void stop(Cancellation walk, Owner stopped) {}

    /** Cleanup waits for this pending promise while its loop closes: give it the work that runs for this one (L1). */
    protected void passTo(Owner cleanup) {}

    @Override
    final Cell<?> promiseToSettle() {
        return this;
    }

    /**
     * The promises that this pending one waits on. Any thread, and off its loop the answer may be short.
     *
     * @param limit how many are wanted at most; at least 1
     */
    protected void forEachSource(int limit, Consumer<Cell<?>> action) {
        withSource(action);
    }

    /** The one last act of a promise that {@link #endsLater}: it settles, or else it was cancelled and has now ended. */
    protected final void finish(Object outcome) {
        if (!settle(outcome)) {
            if (outcome instanceof Failure failure) {
                failedTooLate(failure);
            }
            cancelledOwner().release();
        }
    }

    /** Of a promise that {@link #wasCancelled}. */
    public final Owner cancelledOwner() {
        return present(((Failure) outcome()).owner);
    }

    /** A promise that is attached to no other is never queued. */
    @Override
    public @Nullable Job run(Loop here) {
        throw new AssertionError();
    }

    @Override
    public final String toString() {
        return "Promise[" + state() + "]";
    }
}
