package dev.thenable.loop;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.Wrappers;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A value that follows a request through asynchronous code, as a {@link ThreadLocal} follows a thread.
 *
 * <pre>{@code
 * AsyncLocal<String> requestId = AsyncLocal.create();
 * requestId.runWith("r-17", () -> {
 *     Promise.sleep(ofMillis(10)).thenAccept(slept -> System.out.println(requestId.get())); // r-17
 * });
 * }</pre>
 *
 * <p>Handlers, timers, tasks, async bodies, and {@code blocking} and {@code compute} work see the values that were set
 * where they were handed over, never those of the thread that settles a promise. A loop's error handler sees those of
 * the code that failed. The values reach nothing else, such as a thread or an executor of your own.
 *
 * <p>Any thread may use a variable, and any number at once. The value itself is shared and not copied, so prefer an
 * immutable one.
 *
 * @param <T> the type of the value
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncLocal<T> {
    /**
     * The body of {@link AsyncLocal#callWith}: code with a result, which may throw a checked exception.
     *
     * @param <R> the result
     * @param <X> what it throws
     */
    @FunctionalInterface
    public interface Op<R extends @Nullable Object, X extends Throwable> {
        /**
         * {@return the result of running the code}
         *
         * @throws X if the code fails
         */
        R call() throws X;
    }

    /**
     * The body of {@link AsyncLocal#runWith}: code without a result, which may throw a checked exception.
     *
     * @param <X> what it throws
     */
    @FunctionalInterface
    public interface VoidOp<X extends Throwable> {
        /**
         * Runs the code.
         *
         * @throws X if the code fails
         */
        void run() throws X;
    }

    private AsyncLocal() {}

    /** {@return a new variable, set nowhere} It is usually kept in a {@code static final} field. */
    public static <T> AsyncLocal<T> create() {
        return new AsyncLocal<>();
    }

    /**
     * Carries a framework's thread-locals, such as SLF4J's MDC, wherever async locals go, in the whole process. Call it
     * once, at start-up.
     *
     * <p>If a wrapper's task throws, or does not run its argument, a handler's promise rejects with that error. Tasks,
     * timers, channel waits, cleanup, {@code onCancel} hooks, {@code onSettled} callbacks and bodies that have begun
     * still run once, and the error is reported.
     *
     * <pre>{@code
     * ThreadLocal<String> tenant = new ThreadLocal<>();
     * AsyncLocal.propagate(task -> {
     *     String captured = tenant.get();
     *     return () -> {
     *         String before = tenant.get();
     *         tenant.set(captured);
     *         try {
     *             task.run();
     *         } finally {
     *             tenant.set(before);
     *         }
     *     };
     * });
     * }</pre>
     *
     * @param wrapper is called on the thread that hands code over, and captures there. The task that it returns must
     *     set what was captured, run the argument once on the same thread, and restore. That task may run many times,
     *     and on several threads at once. The wrapper added first is the outermost.
     * @return what removes the wrapper. Code that was handed over before keeps what it captured.
     * @throws NullPointerException if {@code wrapper} is null
     */
    public static Handle propagate(UnaryOperator<Runnable> wrapper) {
        return Wrappers.add(required(wrapper, "wrapper"))::getAsBoolean;
    }

    /** {@return the value for the calling code, or null if none is set} */
    @SuppressWarnings("unchecked")
    public @Nullable T get() {
        return (T) Context.get(this);
    }

    /**
     * Calls the body now, on this thread, with a value for it and for all code that it hands over. That code keeps the
     * value however late it runs. The caller has its earlier value again when this returns or throws.
     *
     * <pre>{@code
     * Promise<String> page = requestId.callWith("r-17", () -> download("https://example.com"));
     * }</pre>
     *
     * @param value what {@link #get} is to give; null unsets the variable
     * @return what the body returns
     * @throws X what the body throws, as it is
     * @throws NullPointerException if {@code body} is null
     */
    public <R extends @Nullable Object, X extends Throwable> R callWith(@Nullable T value, Op<R, X> body) throws X {
        return Context.<R, X>callWith(this, value, required(body, "body")::call);
    }

    /**
     * Like {@link #callWith callWith}, for a body without a result.
     *
     * @throws X what the body throws, as it is
     */
    public <X extends Throwable> void runWith(@Nullable T value, VoidOp<X> body) throws X {
        required(body, "body");
        Context.<@Nullable Void, X>callWith(this, value, () -> {
            body.run();
            return null;
        });
    }
}
