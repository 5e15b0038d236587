package dev.thenable.bench;

import static java.util.Objects.requireNonNull;

import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A framework's thread-local, the wrapper that carries it, and that wrapper put on a callback by hand. */
final class Tenant {
    static final ThreadLocal<@Nullable Integer> CURRENT = new ThreadLocal<>();

    private Tenant() {}

    static Runnable carry(Runnable task) {
        Integer captured = CURRENT.get();
        return () -> {
            Integer before = CURRENT.get();
            CURRENT.set(captured);
            try {
                task.run();
            } finally {
                CURRENT.set(before);
            }
        };
    }

    /** A function that is called once, on one thread, and so can pass its argument and result in fields. */
    static final class CarriedFunction<A, R> implements Function<A, R>, Runnable {
        private final Function<A, R> function;
        private final Runnable wrapped;
        private @Nullable A argument;
        private @Nullable R result;

        CarriedFunction(Function<A, R> function) {
            this.function = function;
            this.wrapped = carry(this);
        }

        @Override
        public R apply(A given) {
            argument = given;
            wrapped.run();
            return requireNonNull(result);
        }

        @Override
        public void run() {
            result = function.apply(requireNonNull(argument));
        }
    }

    /** The same for a callback of {@code whenComplete}. */
    static final class CarriedAction implements BiConsumer<@Nullable Integer, @Nullable Throwable>, Runnable {
        private final BiConsumer<@Nullable Integer, @Nullable Throwable> action;
        private final Runnable wrapped;
        private @Nullable Integer value;
        private @Nullable Throwable error;

        CarriedAction(BiConsumer<@Nullable Integer, @Nullable Throwable> action) {
            this.action = action;
            this.wrapped = carry(this);
        }

        @Override
        public void accept(@Nullable Integer givenValue, @Nullable Throwable givenError) {
            value = givenValue;
            error = givenError;
            wrapped.run();
        }

        @Override
        public void run() {
            action.accept(value, error);
        }
    }
}
