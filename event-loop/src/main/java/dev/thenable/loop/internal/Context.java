package dev.thenable.loop.internal;

import static dev.thenable.loop.internal.Fields.present;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What code takes along from the place where it is handed over (T5): async locals, and what wrappers capture. */
public final class Context {
    private static final ThreadLocal<@Nullable Binding> BINDINGS = new ThreadLocal<>();

    /** Wrappers capture once, around {@link #RUN_PAYLOAD}; what that runs is set anew for each call. */
    private static final ThreadLocal<@Nullable Runnable> PAYLOAD = new ThreadLocal<>();

    private static final Runnable RUN_PAYLOAD = Context::runPayload;
    private static final List<Wrapper> wrappers = new CopyOnWriteArrayList<>();

    /** Until this is set, handing code over costs one read. Written under the class's lock, like the next. */
    private static volatile boolean inUse;

    private static volatile boolean localsUsed;

    /** Code that may throw. */
    public interface Code<R extends @Nullable Object, X extends Throwable> {
        R call() throws X;
    }

    private record Binding(
            Object key, @Nullable Object value, @Nullable Binding outer) {}

    /** Has identity, so that one function can be added twice. */
    private static final class Wrapper {
        final UnaryOperator<Runnable> function;

        Wrapper(UnaryOperator<Runnable> function) {
            this.function = function;
        }
    }

    private final @Nullable Binding bindings = BINDINGS.get();
    private final Runnable wrapped = wrapAll();

    private Context() {}

    /** Null while nobody uses the feature. */
    public static @Nullable Context capture() {
        return inUse ? new Context() : null;
    }

    /** The task, made to run in the caller's context. */
    public static Runnable bind(Runnable task) {
        Context context = capture();
        return context == null
                ? task
                : () -> context.<@Nullable Void, RuntimeException>call(() -> {
                    task.run();
                    return null;
                });
    }

    public static @Nullable Object get(Object key) {
        for (Binding binding = BINDINGS.get(); binding != null; binding = binding.outer) {
            if (binding.key == key) {
                return binding.value;
            }
        }
        return null;
    }

    public static <R extends @Nullable Object, X extends Throwable> R callWith(
            Object key, @Nullable Object value, Code<R, X> code) throws X {
        if (!localsUsed) {
            noteLocalsUsed();
        }
        return callWith(new Binding(key, value, without(key, BINDINGS.get())), code);
    }

    /** So that code which sets a value and hands itself over, round after round, keeps no earlier ones. */
    private static @Nullable Binding without(Object key, @Nullable Binding bindings) {
        if (bindings == null || bindings.key == key) {
            return bindings == null ? null : bindings.outer;
        }
        return new Binding(bindings.key, bindings.value, without(key, bindings.outer));
    }

    private static <R extends @Nullable Object, X extends Throwable> R callWith(
            @Nullable Binding bindings, Code<R, X> code) throws X {
        Binding before = BINDINGS.get();
        BINDINGS.set(bindings);
        try {
            return code.call();
        } finally {
            BINDINGS.set(before);
        }
    }

    private static synchronized void noteLocalsUsed() {
        inUse = true;
        localsUsed = true;
    }

    /** Returns what removes the wrapper again, and says whether it did. */
    public static synchronized BooleanSupplier addWrapper(UnaryOperator<Runnable> function) {
        Wrapper wrapper = new Wrapper(function);
        wrappers.add(0, wrapper);
        inUse = true;
        return () -> removeWrapper(wrapper);
    }

    private static synchronized boolean removeWrapper(Wrapper wrapper) {
        boolean removed = wrappers.remove(wrapper);
        inUse = localsUsed || !wrappers.isEmpty();
        return removed;
    }

    private static void runPayload() {
        present(PAYLOAD.get()).run();
    }

    private static Runnable wrapAll() {
        Runnable wrapped = RUN_PAYLOAD;
        for (Wrapper wrapper : wrappers) {
            wrapped = wrapper.function.apply(wrapped);
            if (wrapped == null) {
                throw new NullPointerException(
                        "A wrapper given to AsyncLocal.propagate returned null. Return a Runnable that runs its argument.");
            }
        }
        return wrapped;
    }

    /** Any number of times, on any threads. */
    public <R extends @Nullable Object, X extends Throwable> R call(Code<R, X> code) throws X {
        return callWith(bindings, wrapped == RUN_PAYLOAD ? code : new WrappedCall<>(code));
    }

    /** Carries the result past the wrappers, and an error too, so that it stays the same object (E1). */
    private final class WrappedCall<R extends @Nullable Object, X extends Throwable> implements Code<R, X>, Runnable {
        private final Code<R, X> code;
        private boolean ran;
        private @Nullable Throwable error;

        @SuppressWarnings("NullAway.Init") // read only once the code has returned
        private R result;

        WrappedCall(Code<R, X> code) {
            this.code = code;
        }

        @Override
        @SuppressWarnings("unchecked") // the code throws nothing else that is checked
        public R call() throws X {
            Runnable before = PAYLOAD.get();
            PAYLOAD.set(this);
            try {
                wrapped.run();
            } finally {
                PAYLOAD.set(before);
            }
            if (!ran) {
                throw new IllegalStateException("A wrapper given to AsyncLocal.propagate did not run its argument."
                        + " Run it once, on the same thread.");
            }
            if (error != null) {
                throw (X) error;
            }
            return result;
        }

        @Override
        public void run() {
            if (!ran) {
                ran = true;
                try {
                    result = code.call();
                } catch (Throwable thrown) {
                    error = thrown;
                }
            }
        }
    }
}
