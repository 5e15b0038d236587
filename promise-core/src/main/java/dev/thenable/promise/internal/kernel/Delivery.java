package dev.thenable.promise.internal.kernel;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * An outcome on its way to the reactions of its promise.
 *
 * <p>Those on other loops get it through one task a loop (O1). Until these tasks have run, the delivery stands in for
 * the outcome as the promise's state, and a latecomer from such a loop queues up behind the earlier reactions (T4).
 * So does a callback that runs on no loop, until the settling thread has dispatched the earlier ones.
 */
final class Delivery {
    final Object outcome;
    private final Cell<?> promise;
    private final List<Reaction> reactions;

    /** Null unless the promise has had several consumers, or lost one. */
    private final @Nullable Consumers consumers;

    /** Null if no loop gets the outcome in a task. */
    private @Nullable Batch firstBatch;

    /** Only for a second loop, which is rare. */
    private Map<Loop, Batch> laterBatches = Map.of();

    /** How many batches have not arrived. Guarded by this once published. */
    private int travelling;

    /** Null unless callbacks that run on no loop are yet to be dispatched. Guarded by this once published. */
    private @Nullable Queue<Reaction> lateOffLoop;

    /** @param inTaskOf a loop that gets a batch even if none of the reactions is its own */
    Delivery(
            Cell<?> promise,
            Object outcome,
            List<Reaction> reactions,
            @Nullable Consumers consumers,
            @Nullable Loop inTaskOf) {
        this.promise = promise;
        this.outcome = outcome;
        this.reactions = reactions;
        this.consumers = consumers;
        if (inTaskOf != null) {
            batchFor(inTaskOf);
        }
        for (Reaction reaction : reactions) {
            if (travels(reaction)) {
                batchFor(reaction.loop()).members.add(reaction);
            } else if (lateOffLoop == null && reaction.keepsOrderOffLoop()) {
                lateOffLoop = new ArrayDeque<>(0);
            }
        }
    }

    private Batch batchFor(Loop loop) {
        Batch batch = batchOf(loop);
        if (batch == null) {
            batch = new Batch(loop);
            if (travelling++ == 0) {
                firstBatch = batch;
            } else {
                laterBatches = laterBatches.isEmpty() ? new LinkedHashMap<>() : laterBatches;
                laterBatches.put(loop, batch);
            }
        }
        return batch;
    }

    private @Nullable Batch batchOf(Loop loop) {
        return firstBatch != null && firstBatch.loop == loop ? firstBatch : laterBatches.get(loop);
    }

    /** What the promise's state becomes. Call this before publishing. */
    Object state() {
        return isOver() ? outcome : this;
    }

    private boolean isOver() {
        return travelling == 0 && lateOffLoop == null;
    }

    /** On the thread that made this delivery, after publishing its state. */
    void send() {
        if (outcome instanceof Parcel parcel && consumers != null && consumers.deserted) {
            parcel.dropIfUnclaimed();
        } else if (outcome instanceof Failure failure && reactions.isEmpty()) {
            if (consumers != null && consumers.laterErrors != null) {
                consumers.laterErrors.accept(failure);
            } else {
                failure.watch(promise.home());
            }
        }
        boolean takesLatecomers = lateOffLoop != null;
        for (Reaction reaction : reactions) {
            if (!travels(reaction)) {
                reaction.dispatch();
            }
        }
        if (firstBatch != null) {
            firstBatch.loop.post(firstBatch);
            laterBatches.forEach(Loop::post);
        }
        reactions.forEach(reaction -> promise.countWait(reaction, -1));
        for (Reaction latecomer; takesLatecomers && (latecomer = nextLateOffLoop()) != null; ) {
            latecomer.dispatch();
        }
    }

    private synchronized @Nullable Reaction nextLateOffLoop() {
        Reaction next = present(lateOffLoop).poll();
        if (next == null) {
            lateOffLoop = null;
            endIfOver();
        }
        return next;
    }

    private void endIfOver() {
        if (isOver()) {
            promise.endDelivery(outcome);
        }
    }

    /** Puts a latecomer behind the reactions that it would overtake, if there still are any. */
    synchronized boolean join(Reaction latecomer) {
        if (latecomer.keepsOrderOffLoop()) {
            return lateOffLoop != null && lateOffLoop.add(latecomer);
        }
        Batch batch = latecomer.runsOnLoop() ? batchOf(latecomer.loop()) : null;
        return batch != null && !batch.arrived && batch.members.add(latecomer);
    }

    private boolean travels(Reaction reaction) {
        return reaction.runsOnLoop()
                && (!reaction.loop().inLoop() || (outcome instanceof Parcel parcel && parcel.waitsForTurnOf != null));
    }

    private synchronized List<Reaction> arrive(Batch batch) {
        batch.arrived = true;
        travelling--;
        endIfOver();
        return batch.members;
    }

    private final class Batch extends Job {
        final Loop loop;
        final List<Reaction> members = new ArrayList<>(1);

        /** Guarded by the delivery. */
        boolean arrived;

        Batch(Loop loop) {
            this.loop = loop;
        }

        /** If the loop has closed, this runs on the shared one, where the members do only their cleanup. */
        @Override
        public @Nullable Job run(Loop here) {
            arrive(this).forEach(Reaction::dispatch);
            return null;
        }
    }
}
