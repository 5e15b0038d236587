package dev.thenable.loop.internal.context;

import static dev.thenable.loop.internal.support.Fields.present;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The wrappers of {@code AsyncLocal.propagate}, which carry other libraries' thread-locals (T5). Any thread. */
public final class Wrappers {
    /** Wrappers capture once, around {@link #RUN_PAYLOAD}; what that runs is set anew for each call. */
    private static final ThreadLocal<@Nullable Runnable> PAYLOAD = new ThreadLocal<>();

    private static final Runnable RUN_PAYLOAD = Wrappers::runPayload;
    private static final List<Wrapper> innermostFirst = new CopyOnWriteArrayList<>();

    /** Until this is set, capturing costs one read. Written under the class's lock. */
    private static volatile boolean any;

    /** Has identity, so that one function can be added twice. */
    private static final class Wrapper {
        final UnaryOperator<Runnable> function;

        Wrapper(UnaryOperator<Runnable> function) {
            this.function = function;
        }
    }

    private Wrappers() {}

    /** Returns what removes the wrapper again, and says whether it did. */
    public static synchronized BooleanSupplier add(UnaryOperator<Runnable> function) {
        Wrapper wrapper = new Wrapper(function);
        innermostFirst.add(0, wrapper);
        any = true;
        return () -> remove(wrapper);
    }

    private static synchronized boolean remove(Wrapper wrapper) {
        boolean removed = innermostFirst.remove(wrapper);
        any = !innermostFirst.isEmpty();
        return removed;
    }

    /** Null if there are no wrappers. */
    static @Nullable Runnable capture() {
        return any ? wrapAll() : null;
    }

    private static void runPayload() {
        present(PAYLOAD.get()).run();
    }

    private static Runnable wrapAll() {
        Runnable wrapped = RUN_PAYLOAD;
        for (Wrapper wrapper : innermostFirst) {
            wrapped = wrapper.function.apply(wrapped);
            if (wrapped == null) {
                throw new NullPointerException(
                        "A wrapper given to AsyncLocal.propagate returned null. Return a Runnable that runs its argument.");
            }
        }
        return wrapped;
    }

    static <R extends @Nullable Object, X extends Throwable> Code<R, X> around(
            @Nullable Runnable captured, Code<R, X> code) {
        return captured == null ? code : new WrappedCall<R, X>(captured, code);
    }

    /** Carries the result past the wrappers, and an error too, so that it stays the same object (E1). */
    private static final class WrappedCall<R extends @Nullable Object, X extends Throwable>
            implements Code<R, X>, Runnable {
        private final Runnable wrapped;
        private final Code<R, X> code;
        private boolean ran;
        private @Nullable Throwable error;

        @SuppressWarnings("NullAway.Init") // read only once the code has returned
        private R result;

        WrappedCall(Runnable wrapped, Code<R, X> code) {
            this.wrapped = wrapped;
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
                    Escapes.note(thrown, Context.ofThrower(thrown)); // while the wrappers' values are still set
                }
            }
        }
    }
}
