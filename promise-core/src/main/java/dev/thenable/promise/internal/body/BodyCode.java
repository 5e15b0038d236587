package dev.thenable.promise.internal.body;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.UserCode;
import dev.thenable.promise.runtime.Frame;
import dev.thenable.promise.runtime.Machine;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedRunnable;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The code of a body, which is a plain lambda or a {@link Machine}, and stays of its kind whatever is put around it. */
public final class BodyCode {
    private static final String AWAITING_RESULT = Async.class.getName() + ";run;-1;Async.java";

    private BodyCode() {}

    /** A body of the kind that the code needs, in the caller's context (T5). */
    public static <T extends @Nullable Object> Body<T> bodyFor(Loop loop, Work<?> code) {
        return code instanceof Machine machine
                ? new ThreadlessBody<T>(loop, machine)
                : new ThreadedBody<T>(loop, UserCode.work(code, "body"));
    }

    /** Likewise, on the current loop. */
    public static Body<?> here(Work<?> code) {
        return BodyCode.<@Nullable Object>bodyFor(Loop.current(), code);
    }

    public static <T extends @Nullable Object> Work<T> of(Work<T> code, String name) {
        if (required(code, name) instanceof Machine) {
            NewerFormat.refuse(code);
        } else {
            NotRewritten.warnOnce(code);
        }
        return code;
    }

    public static Work<?> withoutValue(CheckedRunnable code, String name) {
        if (code instanceof Machine machine) {
            NewerFormat.refuse(machine);
            return machine;
        }
        NotRewritten.warnOnce(required(code, name));
        return UserCode.returningNull(code, name);
    }

    public static <A> Work<?> applying(CheckedFunction1<A, ?> code, A argument) {
        if (code instanceof Machine.OfFunction machine) {
            NewerFormat.refuse(machine);
            return (Machine) frame -> machine.resume(argument, frame);
        }
        NotRewritten.warnOnce(code);
        return () -> code.apply(argument);
    }

    public static <A> Work<?> accepting(CheckedConsumer<A> code, A argument) {
        if (code instanceof Machine.OfConsumer machine) {
            NewerFormat.refuse(machine);
            return (Machine) frame -> machine.resume(argument, frame);
        }
        NotRewritten.warnOnce(code);
        return UserCode.returningNull(() -> code.accept(argument), "body");
    }

    /** If the code returns a promise, the body passes that to the action before it ends (A5). */
    static Work<?> passingOnPromise(Work<?> code, Consumer<Cell<?>> action) {
        UnaryOperator<@Nullable Object> passOn = value -> {
            if (value instanceof Cell<?> promise) {
                action.accept(promise);
            }
            return value;
        };
        if (code instanceof Machine machine) {
            return (Machine) frame -> passOn.apply(machine.resume(frame));
        }
        return () -> passOn.apply(code.call());
    }

    /** If the code returns a promise, the body awaits that before it ends (A5). */
    public static Work<?> awaitingPromise(Work<?> code) {
        if (code instanceof Machine machine) {
            return new AwaitingPromise(machine);
        }
        return () -> {
            Object value = code.call();
            if (value instanceof Promise<?> promise) {
                Async.await(promise);
            }
            return value;
        };
    }

    private static final class AwaitingPromise implements Machine {
        private final Machine code;
        private @Nullable Promise<?> returned;

        AwaitingPromise(Machine code) {
            this.code = code;
        }

        @Override
        public @Nullable Object resume(Frame frame) throws Throwable {
            if (returned == null) {
                Object value = code.resume(frame);
                if (!(value instanceof Promise<?> promise)) {
                    return value;
                }
                returned = promise;
                if (frame.beginAwait(promise)) {
                    return frame.suspend(1, AWAITING_RESULT);
                }
            }
            frame.endAwait();
            return returned;
        }
    }
}
