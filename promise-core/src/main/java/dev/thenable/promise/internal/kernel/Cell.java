package dev.thenable.promise.internal.kernel;

import static dev.thenable.loop.internal.support.Arguments.required;
import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.core.OnLoop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.Fields;
import dev.thenable.loop.internal.wait.Registry;
import dev.thenable.promise.Promise;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of every promise. A derived promise is also its source's {@link Reaction} and its loop's job, so
 * a step in a chain is one object.
 */
public non-sealed class Cell<T extends @Nullable Object> extends Reaction implements Promise<T> {
    private static final VarHandle STATE = Fields.handle(MethodHandles.lookup(), Cell.class, "state", Object.class);

    /** Fulfilled with null. */
    public static final Cell<?> DONE = fulfilled(null);

    /** When an attempt to settle a pending promise goes ahead. */
    public enum Guard {
        ALWAYS,
        /** A resolver's call, unless an earlier {@code follow} has won. */
        UNLESS_LOCKED_IN,
        /** Cancels only a promise that no consumer wants. Only within {@link Cell#removeAnd}. */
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
     * A {@link StandIn} may take the place of a pending state. A later read swaps it back, or for the outcome.
     */
    private volatile @Nullable Object state;

    /** Whether something that its loop knows nothing of settles it. */
    private final boolean settledFromOutside;

    protected Cell(@Nullable Loop loop) {
        this(loop, false);
    }

    protected Cell(@Nullable Loop loop, boolean settledFromOutside) {
        super(loop);
        this.settledFromOutside = settledFromOutside;
        if (Trace.ON) {
            Trace.made(this);
        }
    }

    public static <T extends @Nullable Object> Cell<T> fulfilled(@Nullable Object value) {
        Cell<T> cell = new Cell<>(null);
        STATE.setRelease(cell, Outcomes.ofValue(value));
        return cell;
    }

    /** Fulfilled from the start, with a value that is given back if nobody receives it. */
    public static <T extends @Nullable Object> Cell<T> holding(Parcel parcel) {
        Cell<T> cell = new Cell<>(null);
        cell.handOver(parcel);
        return cell;
    }

    public static <T extends @Nullable Object> Cell<T> rejected(Throwable error, Loop home) {
        Failure failure = Outcomes.ofThrown(error);
        Cell<T> cell = new Cell<>(home);
        if (Trace.ON) {
            Trace.failed(cell, error);
        }
        STATE.setRelease(cell, failure);
        failure.watch(home);
        return cell;
    }

    public static <T extends @Nullable Object> Cell<T> of(Promise<T> promise, String name) {
        return (Cell<T>) required(promise, name);
    }

    // Reading

    public final boolean isPending() {
        return isPending(read(false));
    }

    /** Never a {@link StandIn}. Unless it is put back, a pending promise that has one reads as null. */
    private @Nullable Object read(boolean putBack) {
        Object seen = state;
        if (!(seen instanceof StandIn standIn)) {
            return seen;
        }
        standIn.update(this, putBack);
        return putBack || state != standIn ? read(putBack) : null;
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
        return isPending(seen) ? null : outcomeIn(present(seen));
    }

    /** Null also while earlier reactions may still be waiting for the outcome, so that no shortcut overtakes them. */
    public final @Nullable Object peekDelivered() {
        Object seen = read(false);
        return isPending(seen) || seen instanceof Delivery ? null : outcomeIn(present(seen));
    }

    /** Of a promise known to have settled. */
    public final Object outcome() {
        return outcomeIn(present(state));
    }

    private static Object outcomeIn(Object state) {
        Object outcome = state instanceof Delivery delivery ? delivery.outcome : state;
        return outcome instanceof Parcel parcel ? parcel.outcome() : outcome;
    }

    /** The work that was stopped when this promise failed, if there was any. */
    public final @Nullable Owner stoppedWork() {
        return peek() instanceof Failure failure ? failure.owner : null;
    }

    /** By {@code cancel()} or by losing its last consumer, and not by another promise's cancellation. */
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

    /**
     * Like {@link #attach}, but false if this promise has settled and the caller is to queue the reaction. A lone
     * consumer that comes again keeps its place.
     */
    @SuppressWarnings("ReferenceEquality")
    public final boolean enlist(Reaction reaction) {
        reaction.source = this;
        if (Trace.ON && reaction instanceof Cell<?> derived) {
            Trace.attached(derived, this);
        }
        Object seen = state;
        if (seen == null) {
            countWait(reaction, 1);
            if (STATE.compareAndSet(this, null, reaction)) {
                return true;
            }
            countWait(reaction, -1);
        } else if (isValue(seen)) {
            return false;
        }
        return seen == reaction || enlistAmongOthers(reaction);
    }

    /**
     * Tells a reaction's loop that it waits here, unless that loop knows what this promise waits for (L1). Count
     * it off only after it has been queued, so that the loop never sees neither.
     */
    final void countWait(Reaction reaction, int change) {
        if (settledFromOutside || reaction.loop != loop) {
            countOutsideWait(reaction, change);
        }
    }

    private void countOutsideWait(Reaction reaction, int change) {
        if (reaction.loop != null && reaction.isCounted()) {
            reaction.loop.waits().count(settledFromOutside ? outside() : Registry.Outside.LOOP, change);
        }
    }

    /** What settles a promise that is settled from outside. */
    protected Registry.Outside outside() {
        return Registry.Outside.CALLBACK;
    }

    private static boolean isValue(Object state) {
        return !(isPending(state) || state instanceof Claimed || state instanceof Delivery || state instanceof StandIn);
    }

    private boolean enlistAmongOthers(Reaction reaction) {
        if (withConsumers(consumers -> {
            countWait(reaction, 1);
            consumers.add(reaction);
            return true;
        })) {
            return true;
        }
        if (reaction.wantsSource() || outcome() instanceof Failure) {
            claim();
        }
        return state instanceof Delivery delivery && delivery.join(reaction);
    }

    /** False if the reaction is not attached here, or this promise has settled and will run it. */
    public final boolean remove(Reaction reaction) {
        boolean removed = (state == reaction && STATE.compareAndSet(this, reaction, null))
                || (state instanceof Consumers && withConsumers(consumers -> consumers.remove(reaction)));
        if (removed) {
            countWait(reaction, -1);
        }
        return removed;
    }

    /** Like {@link #remove}, and runs the action before anybody can settle this promise or attach to it. */
    final boolean removeAnd(Reaction reaction, Runnable action) {
        return withConsumers(consumers -> {
            boolean removed = consumers.remove(reaction);
            if (removed) {
                consumers.deserted = true;
                countWait(reaction, -1);
                action.run();
            }
            return removed;
        });
    }

    /** Takes off the input of a combinator that is decided, and cancels nothing. False as for {@link #remove}. */
    public final boolean leave(Reaction reaction) {
        boolean removed = removeAnd(reaction, () -> {});
        if (removed) {
            consumerLeft();
        }
        return removed;
    }

    /** A consumer has left, and that has not cancelled this promise. */
    protected void consumerLeft() {}

    /** Says who gets an error that finds no consumer, in place of the error handler. */
    public final void passLaterErrorsTo(Consumer<Failure> laterErrors) {
        withConsumers(consumers -> {
            consumers.laterErrors = laterErrors;
            return true;
        });
    }

    public final boolean isShielded() {
        return withConsumers(consumers -> consumers.shields > 0);
    }

    public final void countShields(int change) {
        withConsumers(consumers -> {
            consumers.shields += change;
            return true;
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
    final boolean withConsumers(Predicate<Consumers> change) {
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

            if (only.absorbs(outcome) && swapLone(only, outcome)) {
                only.absorb(outcome);
                countWait(only, -1);
                return true;
            }
            if ((only.runsOnLoop() ? only.loop().inLoop() : !only.keepsOrderOffLoop()) && swapLone(only, outcome)) {
                only.dispatch();
                countWait(only, -1);
                return true;
            }
        } else if (seen == null && !(outcome instanceof Failure) && STATE.compareAndSet(this, null, outcome)) {
            return true;
        }
        return deliver(outcome, guard, null);
    }

    /**
     * Like {@link #settle}, from another thread, for a promise whose loop may be just about to attach to it. That
     * consumer still gets the outcome in a task, so a quick reply overtakes no earlier one that is queued (O1).
     */
    protected final boolean settleFor(Loop maker, Object outcome, Guard guard) {
        return state == null ? deliver(outcome, guard, maker) : settle(outcome, guard);
    }

    private boolean deliver(Object outcome, Guard guard, @Nullable Loop inTaskOf) {
        Delivery delivery = trySettle(outcome, guard, inTaskOf);
        if (delivery != null) {
            delivery.send();
        }
        return delivery != null;
    }

    /**
     * Like {@link #settle}, with a new parcel. If its source has kept this loop busy for too long, the promise is
     * fulfilled now, and its consumers on this loop get the value in a task, as if it came from another thread (O6).
     */
    public final boolean handOver(Parcel parcel) {
        Loop here = Loop.here();
        if (here == null || !here.owesTurn()) {
            return settle(parcel, Guard.UNLESS_LOCKED_IN);
        }
        parcel.waitsForTurnOf = here;
        return deliver(parcel, Guard.UNLESS_LOCKED_IN, here);
    }

    /**
     * For a job that ends by settling: returns a lone reaction of the same loop in place of queueing it.
     *
     * @return the job to queue next, or null
     */
    public final @Nullable Job settleLast(Object outcome, Loop here) {
        Job next = trySettleLast(outcome, here);
        if (next == null && !settle(outcome)) {
            if (outcome instanceof Failure failure) {
                failedTooLate(failure);
            } else if (outcome instanceof Parcel parcel) {
                parcel.drop();
            }
        }
        return next;
    }

    /** Like {@link #settleLast}, with an outcome from a source, which keeps it if a cancel came first. */
    public final @Nullable Job settleLastFrom(Cell<?> settled, Object outcome, Loop here) {
        Job next = trySettleLast(outcome, here);
        if (next == null && !settle(outcome)) {
            settled.unclaim();
        }
        return next;
    }

    /** Like {@link #settleLast}, but does nothing unless there is a job to return. */
    public final @Nullable Job trySettleLast(Object outcome, Loop here) {
        if (state instanceof Reaction only && only.loop == here && swapLone(only, outcome)) {
            countWait(only, -1);
            return only;
        }
        return null;
    }

    private boolean swapLone(Reaction only, Object outcome) {
        return outcome instanceof Claimed
                ? swap(only, outcome, outcome, 1, only.wantsSource() ? 1 : 0)
                : STATE.compareAndSet(this, only, outcome);
    }

    /** Settles, and counts the claims. A mere observer counts as receiving an error, but not a value. */
    private boolean swap(@Nullable Object expected, Object settled, Object outcome, int consumers, int wanting) {
        if (outcome instanceof Parcel parcel) {
            parcel.startWithClaims(wanting);
        } else if (Trace.ON && outcome instanceof Failure failure) {
            Trace.failed(this, failure.error);
        }
        boolean won = STATE.compareAndSet(this, expected, settled);
        if (won && outcome instanceof Failure failure) {
            failure.countConsumers(consumers);
        }
        return won;
    }

    /** Settles without telling the reactions: the caller sends the delivery. Null if this call lost. */
    final @Nullable Delivery trySettle(Object outcome, Guard guard, @Nullable Loop inTaskOf) {
        for (Object seen = read(true); isPending(seen); seen = read(true)) {
            Delivery delivery;
            if (seen instanceof Consumers consumers) {
                synchronized (consumers) {
                    if ((guard == Guard.UNLESS_LOCKED_IN && consumers.lockedIn)
                            || (guard == Guard.IF_UNWANTED && consumers.wanting() > 0)) {
                        return null;
                    }
                    delivery = state == consumers
                            ? publish(consumers, consumers.toList(), consumers.wanting(), outcome, inTaskOf)
                            : null;
                }
            } else if (seen instanceof Reaction only) {
                delivery = publish(only, List.of(only), only.wantsSource() ? 1 : 0, outcome, inTaskOf);
            } else {
                delivery = publish(null, List.of(), 0, outcome, inTaskOf);
            }
            if (delivery != null) {
                return delivery;
            }
        }
        return null;
    }

    private @Nullable Delivery publish(
            @Nullable Object expected, List<Reaction> reactions, int wanting, Object outcome, @Nullable Loop inTaskOf) {
        Delivery delivery =
                new Delivery(this, outcome, reactions, expected instanceof Consumers all ? all : null, inTaskOf);
        return swap(expected, delivery.state(), outcome, reactions.size(), wanting) ? delivery : null;
    }

    final void endDelivery(Object outcome) {
        state = outcome;
    }

    // Claims: see Claimed

    /** The loop that this promise was made on or for. */
    protected Loop home() {
        return loop();
    }

    /** The loop for a step that the calling thread chains to this promise. A host's own code stays on its thread (T2). */
    public final Loop loopForSteps(@Nullable ThreadState caller) {
        if (caller instanceof OnLoop onLoop) {
            return onLoop.loop;
        }
        return loop != null && home().isOpenOnHost() ? home() : Loop.shared();
    }

    /** Counts a consumer of this settled promise, and returns the outcome that it gets. */
    public final Object claim() {
        Object outcome = outcome();
        if (outcome instanceof Claimed claimed) {
            claimed.claim();
            return outcome(); // a value may have been dropped just now
        }
        return outcome;
    }

    /** Like {@link #unclaim}, for an outcome that counts as handled: only a value in transit has somewhere to go. */
    public final void ignore() {
        if (outcome() instanceof Failure failure) {
            failure.ignore();
        } else {
            unclaim();
        }
    }

    /** A consumer that was counted will not take the outcome after all. */
    public final void unclaim() {
        Object outcome = outcome();
        if (outcome instanceof Parcel parcel) {
            parcel.unclaim();
        } else if (outcome instanceof Failure failure) {
            failure.unclaim(home());
        }
    }

    /** This promise was cancelled first, so it can't carry the failure. */
    public void failedTooLate(Failure failure) {
        failure.reportLate(home());
    }

    // Cancellation

    /** Whether there is work to stop when the last consumer stops waiting. */
    protected boolean stopsWhenUnwanted() {
        return true;
    }

    /** Whether a cancelled promise of this kind has not ended until it calls {@link #finish} (C4). */
    public boolean endsLater() {
        return false;
    }

    /** The owner that this promise's work gets if it is cancelled now. The caller releases it. */
    protected Owner newOwner() {
        return Owner.ofStoppedWork();
    }

    /**
     * Called once, on any thread, when this promise has been cancelled: stop the work, and withdraw (C2, C3).
     *
     * @param stopped to be kept from ending until that work has
     */
    protected void stop(Cancellation walk, Owner stopped) {}

    /** Whether a value of its source would be its own value. Any thread. */
    protected boolean passesValueOn() {
        return false;
    }

    @Override
    protected @Nullable LateValue lateValue() {
        return passesValueOn() && peek() instanceof Failure cancelled ? cancelled.lateValue : null;
    }

    /** Cleanup waits for this pending promise while its loop closes: give it the work that runs for this one (L1). */
    protected void passTo(Owner cleanup) {}

    /** Has a closing loop wait for this work and not cancel it. False unless it is on another thread, and ends by itself. */
    public boolean letFinish() {
        return false;
    }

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
        if (settle(outcome)) {
            return;
        }
        LateValue wanted = ((Failure) outcome()).lateValue;
        if (outcome instanceof Failure failure) {
            failedTooLate(failure);
        } else if (wanted != null) {
            wanted.offer(outcome);
        }
        cancelledOwner().release();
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
