package dev.thenable.promise.internal.operator;

import static dev.thenable.loop.internal.support.Arguments.required;
import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Follower;
import dev.thenable.promise.internal.kernel.Outcomes;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import io.vavr.control.Try;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** JavaScript's {@code then} and {@code catch}: the promise of a handler's result (O2). */
@SuppressWarnings("serial") // Vavr's functions are Serializable, but these never leave the library
public final class Step<T extends @Nullable Object> extends Follower<T> {
    /** A handler returns this to pass its source's outcome on unchanged. */
    private static final Object PASS = new Object();

    private static final byte ON_VALUE = 1;
    private static final byte ON_ERROR = 2;
    private static final byte RETURNS_PROMISE = 4;

    private final byte flags;
    private @Nullable CheckedFunction1<Object, ?> handler;

    @SuppressWarnings("unchecked") // the facade's signatures match each handler to its source
    private Step(Loop loop, int flags, CheckedFunction1<?, ?> handler) {
        super(loop);
        this.flags = (byte) flags;
        this.handler = (CheckedFunction1<Object, ?>) handler;
    }

    private static <T extends @Nullable Object> Promise<T> after(
            Cell<?> source, int flags, CheckedFunction1<?, ?> handler) {
        Step<T> step = new Step<>(Loop.current(), flags, handler);
        source.attach(step);
        return step;
    }

    public static <T extends @Nullable Object> Promise<T> map(Cell<?> source, CheckedFunction1<?, ?> fn) {
        return after(source, ON_VALUE, fn);
    }

    public static <T extends @Nullable Object> Promise<T> then(Cell<?> source, CheckedFunction1<?, ?> next) {
        return after(source, ON_VALUE | RETURNS_PROMISE, next);
    }

    public static <T extends @Nullable Object> Promise<T> catchError(Cell<?> source, CheckedFunction1<?, ?> fallback) {
        return after(source, ON_ERROR, fallback);
    }

    public static <T extends @Nullable Object> Promise<T> catchThen(Cell<?> source, CheckedFunction1<?, ?> fallback) {
        return after(source, ON_ERROR | RETURNS_PROMISE, fallback);
    }

    public static <T extends @Nullable Object> Promise<Try<T>> settled(Cell<T> source) {
        return after(source, ON_VALUE | ON_ERROR, either -> Outcomes.toTry(source.outcome()));
    }

    /** Drops the value, and on an error runs the action. Either way the result is null. */
    public static Promise<@Nullable Void> catchAccept(Cell<?> source, CheckedConsumer<? super Throwable> action) {
        return after(source, ON_VALUE | ON_ERROR, either -> {
            if (source.outcome() instanceof Failure failure) {
                action.accept(failure.error);
            }
            return null;
        });
    }

    /** A step with nothing before it, which starts as a task of the loop. */
    public static <T extends @Nullable Object> Promise<T> startOn(Loop loop, Callable<?> start) {
        Step<T> step = new Step<>(loop, ON_VALUE | RETURNS_PROMISE, nothing -> start.call());
        StackRoom.require();
        step.source = Cell.fulfilled(null);
        try {
            loop.execute(step::dispatch);
            return step;
        } catch (RejectedExecutionException refused) {
            return Cell.rejected(refused, Loop.current()); // as in Body.launchOrRefuse
        }
    }

    public static <A> CheckedFunction1<A, @Nullable Object> returningNull(CheckedConsumer<? super A> action) {
        return argument -> {
            action.accept(argument);
            return null;
        };
    }

    public static <A> CheckedFunction1<A, Object> passingOn(CheckedConsumer<? super A> action) {
        return argument -> {
            action.accept(argument);
            return PASS;
        };
    }

    public static <E extends Throwable> CheckedFunction1<Throwable, Object> onlyFor(
            Class<E> type, CheckedFunction1<? super E, ?> fallback) {
        required(type, "type");
        return error -> type.isInstance(error) ? fallback.apply(type.cast(error)) : PASS;
    }

    @Override
    protected @Nullable Job react(Cell<?> settled, Loop here) {
        CheckedFunction1<Object, ?> fn = present(handler);
        handler = null;
        Object outcome = settled.outcome();
        Failure failure = outcome instanceof Failure f ? f : null;
        if ((flags & (failure == null ? ON_VALUE : ON_ERROR)) == 0 || !isPending()) {
            return passOn(settled, here);
        }
        Object result;
        try {
            result = fn.apply(failure == null ? Outcomes.value(outcome) : failure.error);
            if ((flags & RETURNS_PROMISE) != 0 && result != PASS) {
                result = toFollow(result);
            }
        } catch (Throwable error) {
            return settleLast(Outcomes.ofThrown(error), here);
        }
        if (result == PASS) {
            return passOn(settled, here);
        }
        return (flags & RETURNS_PROMISE) != 0
                ? followLast((Cell<?>) present(result), here)
                : settleLast(Outcomes.ofValue(result), here);
    }

    @Override
    protected void withdrawn() {
        handler = null;
    }
}
