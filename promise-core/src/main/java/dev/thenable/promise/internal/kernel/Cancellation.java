package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.loop.internal.wait.Registry;
import dev.thenable.promise.internal.kernel.Cell.Guard;
import java.util.ArrayDeque;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One walk upstream from a cancelled promise, through all that nobody wants any more (C2). It goes depth first, on a
 * stack of its own (L4), and tells each promise's consumers on the way back, so the innermost is told first (C4).
 */
public final class Cancellation {
    private final ArrayDeque<Runnable> stack = new ArrayDeque<>(4);

    /** What the running step has asked for, in order. */
    private final ArrayDeque<Runnable> asked = new ArrayDeque<>(4);

    private @Nullable UnwantedException unwanted;

    private Cancellation() {}

    /** Runs a walk whose first step is given. */
    public static void walk(Consumer<Cancellation> firstStep) {
        Cancellation walk = new Cancellation();
        firstStep.accept(walk);
        walk.complete();
    }

    /** Cancels a promise, whoever wants it (C1), and says whether this call did. */
    public static boolean cancel(Cell<?> promise, String reason) {
        StackRoom.require();
        Cancellation walk = new Cancellation();
        boolean won = walk.stop(promise, reason);
        walk.complete();
        return won;
    }

    /** For a cancellation that is routine, where a stack trace would cost more than all the rest. */
    public static void cancelWithoutTrace(Cell<?> promise, String reason) {
        StackRoom.require();
        walk(walk -> walk.reject(promise, new Routine(reason), null));
    }

    private static final class Routine extends CancellationException {
        private static final long serialVersionUID = 1;

        Routine(String reason) {
            super(reason);
        }

        @Override
        public synchronized Throwable fillInStackTrace() {
            return this;
        }
    }

    public static void cancelForClosedLoop(Cell<?> promise) {
        if (promise.isPending()) {
            walk(walk ->
                    walk.reject(promise, new LoopClosedException(promise.loop().name()), null));
        }
    }

    /** A walk that only withdraws one reaction. If that is too late, the reaction still gets the outcome. */
    public static boolean withdrawNow(Reaction reaction, @Nullable Owner stopped) {
        Cancellation walk = new Cancellation();
        boolean removed = walk.tryWithdraw(reaction, stopped);
        walk.complete();
        return removed;
    }

    private boolean stop(Cell<?> promise, String reason) {
        return promise.isPending() && stop(promise, new CancellationException(reason));
    }

    /** Like {@link #cancel}, as part of this walk. */
    public boolean stop(Cell<?> promise, CancellationException error) {
        return reject(promise, error, null);
    }

    /**
     * Takes a reaction off its source, and cancels the source if nobody else wants it.
     *
     * @param stopped made to wait for whatever that stops
     * @return false if the reaction is not attached, or its source has settled and will run it
     */
    public boolean tryWithdraw(Reaction reaction, @Nullable Owner stopped) {
        Cell<?> source = reaction.source;
        if (source == null) {
            return false;
        }
        // In one step, or a producer could be told that its value was taken when its consumer had just left.
        boolean removed = source.removeAnd(reaction, () -> {
            reaction.source = null;
            if (source.stopsWhenUnwanted()) {
                reject(source, unwanted(), reaction);
            }
        });
        // Whether this walk has stopped the source, or somebody else a moment ago.
        if (source.peek() instanceof Failure failure) {
            if (failure.isOwnCancellation && failure.lateValue == null) {
                failure.lateValue = reaction.lateValue();
            }
            if (stopped != null) {
                stopped.waitFor(failure.owner);
            }
        } else if (removed) {
            source.consumerLeft();
        }
        return removed;
    }

    /** Like {@link #tryWithdraw}, for a reaction that has no use for an outcome that is on its way. */
    public boolean withdraw(Reaction reaction, @Nullable Owner stopped) {
        if (tryWithdraw(reaction, stopped)) {
            return true;
        }
        Cell<?> source = reaction.source;
        Object arrived = source == null || !source.endsLater() ? null : source.peek();
        LateValue wanted = arrived == null ? null : reaction.lateValue();
        if (arrived != null && wanted != null) {
            wanted.offer(arrived);
        }
        reaction.giveValueBack();
        return false;
    }

    /** Runs the action once all that the running step has withdrawn from so far has been walked. */
    public void afterwards(Runnable action) {
        asked.add(action);
    }

    /** Goes on in a walk of its own, as a job of the loop, when none of the loop's other code is running. */
    public void continueOn(Loop loop, Owner stopped, Consumer<Cancellation> step) {
        stopped.hold();
        loop.schedule(Job.of(() -> {
            walk(step);
            stopped.release();
        }));
    }

    /** For state that only its loop may touch. */
    public void onLoop(Loop loop, Owner stopped, Consumer<Cancellation> step) {
        if (loop.inLoop()) {
            step.accept(this);
        } else {
            continueOn(loop, stopped, step);
        }
    }

    /** @param last the consumer that has just withdrawn, or null to cancel whoever wants the promise */
    private boolean reject(Cell<?> promise, CancellationException error, @Nullable Reaction last) {
        Owner stopped = promise.newOwner();
        if (promise.endsLater()) {
            stopped.hold();
        }
        Failure failure = new Failure(error, stopped, true, last == null ? null : Origin.of(null, nameOf(last)), null);
        failure.lateValue = last == null ? null : last.lateValue();
        // Its loop may see the sources go before the consumers are told, and must not take that for having no work.
        Loop loop = promise.loop;
        Registry waits = loop == null || loop.inLoop() ? null : loop.waits();
        count(waits, 1);
        Delivery delivery = promise.trySettle(failure, last == null ? Guard.ALWAYS : Guard.IF_UNWANTED, null);
        if (delivery == null) {
            count(waits, -1);
            afterwards(stopped::release);
            return false;
        }
        afterwards(() -> promise.stop(this, stopped));
        afterwards(() -> {
            stopped.release();
            delivery.send();
            count(waits, -1);
        });
        return true;
    }

    private static void count(@Nullable Registry waits, int change) {
        if (waits != null) {
            waits.count(Registry.Outside.CALLBACK, change);
        }
    }

    /** The walk takes a name upstream, for the report of work that does not stop (C8, D2). */
    private static @Nullable String nameOf(Reaction withdrawing) {
        if (withdrawing instanceof Named<?> named) {
            return named.name();
        }
        Cell<?> promise = withdrawing.promiseToSettle();
        return promise != null && promise.peek() instanceof Failure failure ? failure.name() : null;
    }

    private UnwantedException unwanted() {
        if (unwanted == null) {
            unwanted = UnwantedException.forStoppedWork();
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
