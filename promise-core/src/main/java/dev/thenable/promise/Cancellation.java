package dev.thenable.promise;

import dev.thenable.loop.internal.Job;
import dev.thenable.loop.internal.Loop;
import dev.thenable.promise.Cell.Guard;
import java.util.ArrayDeque;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One walk upstream from a cancelled promise, through all that nobody wants any more (C2). It goes depth first, on a
 * stack of its own (L4), and tells each promise's consumers on the way back, so the innermost is told first (C4).
 */
final class Cancellation {
    private final ArrayDeque<Runnable> stack = new ArrayDeque<>(4);

    /** What the running step has asked for, in order. */
    private final ArrayDeque<Runnable> asked = new ArrayDeque<>(4);

    private @Nullable UnwantedException unwanted;

    private Cancellation() {}

    /** Runs a walk whose first step is given. */
    static void walk(Consumer<Cancellation> firstStep) {
        Cancellation walk = new Cancellation();
        firstStep.accept(walk);
        walk.complete();
    }

    /** Cancels a promise, whoever wants it (C1), and says whether this call did. */
    static boolean cancel(Cell<?> promise, String reason) {
        Cancellation walk = new Cancellation();
        boolean won = walk.stop(promise, reason);
        walk.complete();
        return won;
    }

    static void cancelForClosedLoop(Cell<?> promise) {
        if (promise.isPending()) {
            walk(walk ->
                    walk.reject(promise, new LoopClosedException(promise.loop().name()), Guard.ALWAYS));
        }
    }

    /** A walk that only withdraws one reaction. Says whether it was in time. */
    static boolean withdrawNow(Reaction reaction, @Nullable Ending ending) {
        Cancellation walk = new Cancellation();
        boolean removed = walk.withdraw(reaction, ending);
        walk.complete();
        return removed;
    }

    /** Like {@link #cancel}, as part of this walk. */
    boolean stop(Cell<?> promise, String reason) {
        return promise.isPending() && reject(promise, new CancellationException(reason), Guard.ALWAYS);
    }

    /**
     * Takes a reaction off its source, and cancels the source if nobody else wants it.
     *
     * @param ending made to wait for whatever that stops
     * @return false if the reaction is not attached, or its source has settled and will run it
     */
    boolean withdraw(Reaction reaction, @Nullable Ending ending) {
        Cell<?> source = reaction.source;
        if (source == null) {
            return false;
        }
        // In one step, or a producer could be told that its value was taken when its consumer had just left (C5).
        boolean removed = source.removeAnd(reaction, () -> {
            reaction.source = null;
            if (source.stopsWhenUnwanted()) {
                reject(source, unwanted(), Guard.IF_UNWANTED);
            }
        });
        // Whether this walk has stopped the source, or somebody else a moment ago.
        if (ending != null && source.peek() instanceof Failure failure && failure.ending != null) {
            ending.waitFor(failure.ending);
        }
        return removed;
    }

    /** Runs the action once all that the running step has withdrawn from so far has been walked. */
    void afterwards(Runnable action) {
        asked.add(action);
    }

    /** Goes on in a walk of its own, as a job of the loop, when none of the loop's other code is running. */
    void continueOn(Loop loop, Ending ending, Consumer<Cancellation> step) {
        ending.hold();
        loop.schedule(Job.of(() -> {
            walk(step);
            ending.release();
        }));
    }

    /** For state that only its loop may touch. */
    void onLoop(Loop loop, Ending ending, Consumer<Cancellation> step) {
        if (loop.inLoop()) {
            step.accept(this);
        } else {
            continueOn(loop, ending, step);
        }
    }

    private boolean reject(Cell<?> promise, CancellationException error, Guard guard) {
        Ending ending = new Ending();
        if (promise.endsLater()) {
            ending.hold();
        }
        Delivery delivery = promise.trySettle(new Failure(error, ending, true), guard);
        if (delivery == null) {
            return false;
        }
        afterwards(() -> promise.stop(this, ending));
        afterwards(() -> {
            ending.release();
            delivery.send();
        });
        return true;
    }

    private UnwantedException unwanted() {
        if (unwanted == null) {
            unwanted = new UnwantedException();
        }
        return unwanted;
    }

    private void complete() {
        while (true) {
            for (Runnable step; (step = asked.pollLast()) != null; ) {
                stack.push(step);
            }
            Runnable next = stack.poll();
            if (next == null) {
                return;
            }
            next.run();
        }
    }
}
