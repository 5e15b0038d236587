package dev.thenable.promise.internal.operator;

import static dev.thenable.loop.internal.support.Arguments.required;
import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Follower;
import dev.thenable.promise.internal.kernel.Named;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Parcel;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * JavaScript's {@code then} and {@code catch}: the promise of a handler's result (O2). It holds the user's own handler
 * and context, since a lambda around them would double a step's objects.
 */
@SuppressWarnings("serial") // Vavr's functions are Serializable, but these never leave the library
public final class Step<T extends @Nullable Object> extends Follower<T> {
    /** A handler returns this to pass its source's outcome on unchanged. */
    private static final Object PASS = new Object();

    // When the handler runs.
    private static final int ON_VALUE = 1;
    private static final int ON_ERROR = 2;

    // What it gives. Without one of these it is a function that gives a value.
    private static final int GIVES_PROMISE = 4;
    private static final int GIVES_NULL = 8;
    private static final int PASSES_ON = 16;

    // The kinds of step. A byte, where an enum would make it a fifth larger.
    public static final int MAP = ON_VALUE;
    public static final int THEN = ON_VALUE | GIVES_PROMISE;
    public static final int THEN_ACCEPT = ON_VALUE | GIVES_NULL;
    public static final int TAP = ON_VALUE | PASSES_ON;
    public static final int CATCH_ERROR = ON_ERROR;
    public static final int CATCH_THEN = ON_ERROR | GIVES_PROMISE;
    public static final int CATCH_ACCEPT = ON_ERROR | GIVES_NULL;
    public static final int TAP_ERROR = ON_ERROR | PASSES_ON;
    private static final int SETTLED = ON_VALUE | ON_ERROR;

    private final byte kind;

    // Both are null once it has reacted or withdrawn.
    private @Nullable Object handler;
    private @Nullable Context context;

    private Step(Loop loop, int kind, Object handler, @Nullable Context context) {
        super(loop);
        this.kind = (byte) kind;
        this.handler = handler;
        this.context = context;
    }

    /** The facade's signatures match each handler to its kind and its source. */
    public static <T extends @Nullable Object> Promise<T> after(Cell<?> source, int kind, Object handler) {
        ThreadState state = ThreadState.current();
        Step<T> step = new Step<>(source.loopForSteps(state), kind, handler, Context.captureIn(state));
        source.attach(step);
        return step;
    }

    public static <T extends @Nullable Object> Promise<T> settled(Cell<?> source) {
        CheckedFunction1<?, ?> toTry = either -> {
            Object outcome = source.outcome();
            return Parcel.madeFrom(
                    outcome instanceof Parcel parcel ? List.of(parcel) : List.of(), Outcomes.toTry(outcome));
        };
        Step<T> step = new Step<>(source.loopForSteps(ThreadState.current()), SETTLED, toTry, null);
        source.attach(step);
        return step;
    }

    /** A step with nothing before it, which starts as a task of the loop. */
    public static <T extends @Nullable Object> Promise<T> startOn(Loop loop, Callable<?> start) {
        CheckedFunction1<?, ?> handler = nothing -> start.call();
        Step<T> step = new Step<>(loop, THEN, handler, Context.capture());
        StackRoom.require();
        step.source = DONE;
        try {
            loop.execute(step::dispatch);
            return step;
        } catch (RejectedExecutionException refused) {
            return Cell.rejected(refused, Loop.current()); // as in Body.launchOrRefuse
        }
    }

    public static <E extends Throwable> CheckedFunction1<Throwable, Object> onlyFor(
            Class<E> type, CheckedFunction1<? super E, ?> fallback) {
        required(type, "type");
        return error -> type.isInstance(error) ? fallback.apply(type.cast(error)) : PASS;
    }

    @Override
    protected @Nullable Job react(Cell<?> settled, Loop here) {
        Object code = present(handler);
        Context within = context;
        handler = null;
        if (within != null) { // a store costs a collector's barrier
            context = null;
        }
        Object outcome = settled.outcome();
        Failure failure = outcome instanceof Failure f ? f : null;
        if ((kind & (failure == null ? ON_VALUE : ON_ERROR)) == 0 || !isPending()) {
            return pass(settled, kind == CATCH_ACCEPT ? Outcomes.NULL : outcome, within, here);
        }
        Object result;
        try {
            result = callIn(within, code, failure == null ? Outcomes.value(outcome) : failure.error);
            if ((kind & GIVES_PROMISE) != 0 && result != PASS) {
                result = toFollow(result);
            }
        } catch (Throwable error) {
            Failure thrown = Outcomes.ofThrown(error).after(failure).orIn(within);
            return settleLast(settled instanceof Named<?> named ? thrown.named(named.name()) : thrown, here);
        }
        if (result == PASS) {
            return pass(settled, outcome, within, here);
        }
        return (kind & GIVES_PROMISE) != 0
                ? followLast((Cell<?>) present(result), here)
                : settleLast(Outcomes.ofValue(result), here);
    }

    private @Nullable Job pass(Cell<?> settled, Object outcome, @Nullable Context within, Loop here) {
        return settleLastFrom(
                settled, outcome instanceof Failure f ? f.passedOn().orIn(within) : Outcomes.passedOn(outcome), here);
    }

    private @Nullable Object callIn(@Nullable Context within, Object code, @Nullable Object argument) throws Throwable {
        if (within == null) {
            return call(code, argument);
        }
        if (within.hasWrappers()) {
            return within.<@Nullable Object, Throwable>call(() -> call(code, argument));
        }
        ThreadState state = present(ThreadState.current());
        Context before = state.context();
        state.setContext(within);
        try {
            return call(code, argument);
        } finally {
            state.setContext(before);
        }
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // the argument is null only if the source's type allows it
    private @Nullable Object call(Object code, @Nullable Object argument) throws Throwable {
        if ((kind & (GIVES_NULL | PASSES_ON)) == 0) {
            return ((CheckedFunction1<Object, ?>) code).apply(argument);
        }
        ((CheckedConsumer<Object>) code).accept(argument);
        return (kind & PASSES_ON) != 0 ? PASS : null;
    }

    @Override
    protected boolean passesValueOn() {
        return super.passesValueOn() || (kind & (ON_VALUE | GIVES_NULL)) == 0;
    }

    @Override
    protected void withdrawn() {
        handler = null;
        context = null;
    }
}
