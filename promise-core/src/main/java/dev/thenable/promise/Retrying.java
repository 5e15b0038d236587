package dev.thenable.promise;

import static dev.thenable.loop.internal.Fields.present;

import dev.thenable.loop.internal.Job;
import dev.thenable.loop.internal.Loop;
import io.vavr.CheckedFunction1;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Waits in turn on a pause and on an attempt, so it holds one object however many rounds there are (L4). */
final class Retrying<T extends @Nullable Object> extends Follower<T> {
    private static final Cell<?> NO_PAUSE = Cell.fulfilled(null);

    /** Null once settled. On the loop only, like the other fields. */
    private @Nullable Plan plan;

    private boolean pausing = true;
    private int failures;

    private record Plan(
            Retry policy, CheckedFunction1<Throwable, Boolean> allowsAnother, Callable<? extends Promise<?>> attempt) {}

    private Retrying(Loop loop) {
        super(loop);
    }

    static <T extends @Nullable Object> Promise<T> start(Retry policy, Callable<? extends Promise<?>> attempt) {
        Retrying<T> promise = new Retrying<>(Loop.current());
        promise.plan = new Plan(
                policy, Handover.function(error -> policy.allowsAnother(promise.failures, error), "policy"), attempt);
        NO_PAUSE.attach(promise);
        return promise;
    }

    @Override
    @Nullable
    Job react(Cell<?> settled, Loop here) {
        Plan current = present(plan);
        plan = null;
        Cell<?> next;
        try {
            next = isPending() ? nextAfter(settled.outcome(), current) : null;
        } catch (Throwable error) {
            return settleLast(new Failure(error), here);
        }
        if (next == null) {
            return passOn(settled, here);
        }
        plan = current;
        pausing = !pausing;
        next.attach(this);
        return null;
    }

    /** What to wait on next, or null if the outcome is final. */
    private @Nullable Cell<?> nextAfter(Object outcome, Plan current) throws Throwable {
        if (pausing) {
            return outcome instanceof Failure ? null : attempt(current);
        }
        failures++;
        if (!(outcome instanceof Failure failure && current.allowsAnother.apply(failure.error))) {
            return null;
        }
        long delay = current.policy.delayNanos(failures);
        return delay == 0 ? NO_PAUSE : Sleep.start(loop(), delay);
    }

    private Cell<?> attempt(Plan current) {
        Object returned;
        try {
            returned = current.attempt.call();
        } catch (Throwable error) {
            return Cell.rejected(error, loop());
        }
        return toFollow(returned);
    }

    @Override
    void withdrawn() {
        plan = null;
    }
}
