package dev.thenable.promise.internal.operator;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Follower;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.UserCode;
import io.vavr.CheckedFunction1;
import java.util.concurrent.Callable;
import java.util.function.BiPredicate;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Waits in turn on a pause and on an attempt, so it holds one object however many rounds there are (L4). */
@SuppressWarnings("serial") // Vavr's functions are Serializable, but these never leave the library
public final class Retrying<T extends @Nullable Object> extends Follower<T> {

    /** Null once settled. On the loop only, like the other fields. */
    private @Nullable Plan plan;

    private boolean pausing = true;
    private int failures;

    /** Gives the pause that follows an error, or null if the error is final. */
    private record Plan(CheckedFunction1<Throwable, @Nullable Cell<?>> pause, Callable<? extends Promise<?>> attempt) {}

    private Retrying(Loop loop) {
        super(loop);
    }

    /** Both parts of the policy take the number of failures so far. */
    public static <T extends @Nullable Object> Promise<T> start(
            BiPredicate<Integer, Throwable> allowsAnother,
            IntToLongFunction delayNanos,
            Callable<? extends Promise<?>> attempt) {
        Retrying<T> promise = new Retrying<>(Loop.current());
        CheckedFunction1<Throwable, @Nullable Cell<?>> pause = error -> allowsAnother.test(promise.failures, error)
                ? promise.pauseFor(delayNanos.applyAsLong(promise.failures))
                : null;
        promise.plan = new Plan(UserCode.<Throwable, @Nullable Cell<?>>function(pause, "policy"), attempt);
        DONE.attach(promise);
        return promise;
    }

    @Override
    protected @Nullable Job react(Cell<?> settled, Loop here) {
        Plan current = present(plan);
        plan = null;
        Cell<?> next;
        try {
            next = isPending() ? nextAfter(settled.outcome(), current) : null;
        } catch (Throwable error) {
            return settleLast(Outcomes.ofThrown(error), here);
        }
        if (next == null) {
            return passOn(settled, here);
        }
        settled.ignore();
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
        return outcome instanceof Failure failure ? current.pause.apply(failure.error) : null;
    }

    private Cell<?> pauseFor(long nanos) {
        return nanos == 0 ? DONE : Sleep.start(loop(), nanos);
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
    protected boolean passesValueOn() {
        return !pausing;
    }

    @Override
    protected void withdrawn() {
        plan = null;
    }
}
