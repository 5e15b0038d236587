package dev.thenable.loop.internal.context;

import static dev.thenable.loop.internal.support.Fields.present;

import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The wrappers of {@code AsyncLocal.propagate}, which carry other libraries' thread-locals (T5). Any thread. */
public final class Wrappers {
    /** Wrappers capture once, around this. What it runs is set anew for each call, in the thread's state. */
    private static final Runnable RUN_PAYLOAD = Wrappers::runPayload;

    /** Never changed, only replaced, under the class's lock. */
    private static volatile Wrapper[] innermostFirst = {};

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
        innermostFirst =
                Stream.concat(Stream.of(wrapper), Stream.of(innermostFirst)).toArray(Wrapper[]::new);
        return () -> remove(wrapper);
    }

    private static synchronized boolean remove(Wrapper wrapper) {
        Wrapper[] before = innermostFirst;
        innermostFirst = Stream.of(before).filter(each -> each != wrapper).toArray(Wrapper[]::new);
        return innermostFirst.length < before.length;
    }

    /** Null if there are no wrappers. */
    static @Nullable Runnable capture() {
        Wrapper[] all = innermostFirst;
        return all.length == 0 ? null : wrap(all);
    }

    private static void runPayload() {
        present(present(ThreadState.current()).payload).run();
    }

    private static Runnable wrap(Wrapper[] all) {
        Runnable wrapped = RUN_PAYLOAD;
        for (Wrapper wrapper : all) {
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

    /** Like {@link #around}, but a wrapper's failure goes to the reporter, and the code runs all the same. */
    static <R extends @Nullable Object, X extends Throwable> Code<R, X> aroundOrWithout(
            @Nullable Runnable captured, Code<R, X> code, Consumer<Throwable> reporter) {
        if (captured == null) {
            return code;
        }
        var call = new WrappedCall<R, X>(captured, code);
        return () -> {
            try {
                call.runWrapped();
            } catch (Throwable wrapperFailed) {
                reporter.accept(wrapperFailed);
                call.run();
            }
            return call.outcome();
        };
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
        public R call() throws X {
            runWrapped();
            return outcome();
        }

        void runWrapped() {
            ThreadState state = present(ThreadState.current());
            Runnable before = state.payload;
            state.payload = this;
            try {
                wrapped.run();
            } finally {
                state.payload = before;
            }
            if (!ran) {
                throw new IllegalStateException("A wrapper given to AsyncLocal.propagate did not run its argument."
                        + " Run it once, on the same thread.");
            }
        }

        @SuppressWarnings("unchecked") // the code throws nothing else that is checked
        R outcome() throws X {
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
