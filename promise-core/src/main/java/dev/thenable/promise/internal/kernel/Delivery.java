package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An outcome on its way to the reactions of its promise.
 *
 * <p>Those on other loops get it through one task a loop (O1). Until these tasks have run, the delivery stands in for
 * the outcome as the promise's state, and a latecomer from such a loop queues up behind the earlier reactions (T4).
 */
final class Delivery {
    final Object outcome;
    private final Cell<?> promise;
    private final List<Reaction> reactions;

    /** Null unless the promise has had several consumers, or lost one. */
    private final @Nullable Consumers consumers;

    /** The batches that have not arrived. Guarded by this once published. */
    private final List<Batch> travelling = new ArrayList<>(0);

    Delivery(Cell<?> promise, Object outcome, List<Reaction> reactions, @Nullable Consumers consumers) {
        this.consumers = consumers;
        this.promise = promise;
        this.outcome = outcome;
        this.reactions = reactions;
        for (Reaction reaction : reactions) {
            if (travels(reaction) && !tryAppend(reaction)) {
                travelling.add(new Batch(reaction));
            }
        }
    }

    /** What the promise's state becomes. Call this before publishing. */
    Object state() {
        return travelling.isEmpty() ? outcome : this;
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
        List<Batch> batches;
        synchronized (this) {
            batches = List.copyOf(travelling);
        }
        for (Reaction reaction : reactions) {
            if (!travels(reaction)) {
                reaction.dispatch();
            }
        }
        batches.forEach(batch -> batch.loop.schedule(batch));
    }

    /** Adds a latecomer to its loop's batch, if that is still travelling. */
    synchronized boolean join(Reaction latecomer) {
        return tryAppend(latecomer);
    }

    private boolean tryAppend(Reaction reaction) {
        for (Batch batch : travelling) {
            if (batch.loop == reaction.loop) {
                batch.members.add(reaction);
                return true;
            }
        }
        return false;
    }

    private static boolean travels(Reaction reaction) {
        return reaction.runsOnLoop() && !reaction.loop().inLoop();
    }

    private synchronized List<Reaction> arrive(Batch batch) {
        travelling.remove(batch);
        if (travelling.isEmpty()) {
            promise.endDelivery(outcome);
        }
        return batch.members;
    }

    private final class Batch extends Job {
        final Loop loop;
        final List<Reaction> members = new ArrayList<>(1);

        Batch(Reaction first) {
            loop = first.loop();
            members.add(first);
        }

        /** If the loop has closed, this runs on the shared one, and dispatching makes orphans of the members. */
        @Override
        public @Nullable Job run(Loop here) {
            arrive(this).forEach(Reaction::dispatch);
            return null;
        }
    }
}
