package dev.thenable.loop;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.Wrappers;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A value that follows a request through its handlers, timers, tasks, bodies, {@code blocking} and {@code compute}.
 * Code sees the values that were set where it was handed over, never those of the thread that settles a promise (T5).
 *
 * @param <T> the value
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncLocal<T> {
    /**
     * Code with a result.
     *
     * @param <R> the result
     * @param <X> what it throws
     */
    @FunctionalInterface
    public interface Op<R extends @Nullable Object, X extends Throwable> {
        /** {@return the result} */
        R call() throws X;
    }

    /**
     * Code without a result.
     *
     * @param <X> what it throws
     */
    @FunctionalInterface
    public interface VoidOp<X extends Throwable> {
        /** Runs the code. */
        void run() throws X;
    }

    private AsyncLocal() {}

    /** {@return a new variable, set nowhere} */
    public static <T> AsyncLocal<T> create() {
        return new AsyncLocal<>();
    }

    /**
     * Carries a framework's thread-locals, such as SLF4J's MDC, wherever async locals go: in the whole process, until
     * the handle is cancelled. The wrapper is called where code is handed over, and captures there. The task it returns
     * must set what was captured, run the argument on the same thread, and restore. That task may run many times, and
     * on several threads at once. The wrapper added first is the outermost.
     */
    public static Handle propagate(UnaryOperator<Runnable> wrapper) {
        return Wrappers.add(required(wrapper, "wrapper"))::getAsBoolean;
    }

    /** {@return the value, or null when unset} */
    @SuppressWarnings("unchecked")
    public @Nullable T get() {
        return (T) Context.get(this);
    }

    /** Calls the body now, with this value for it and for all code that it hands over. Null unsets. */
    public <R extends @Nullable Object, X extends Throwable> R callWith(@Nullable T value, Op<R, X> body) throws X {
        return Context.<R, X>callWith(this, value, required(body, "body")::call);
    }

    /** Like {@link #callWith}, for a body without a result. */
    public <X extends Throwable> void runWith(@Nullable T value, VoidOp<X> body) throws X {
        required(body, "body");
        Context.<@Nullable Void, X>callWith(this, value, () -> {
            body.run();
            return null;
        });
    }
}
