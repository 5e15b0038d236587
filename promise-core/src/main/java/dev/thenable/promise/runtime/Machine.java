package dev.thenable.promise.runtime;

import dev.thenable.promise.Work;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import org.jspecify.annotations.Nullable;

/**
 * A body's lambda, rewritten to stop at each wait and go on from there. For generated code only; {@link Frame} has an
 * example. It stands in for the lambda as an argument, and throws {@link IllegalStateException} if it is called as one.
 */
@FunctionalInterface
// Users need not read JSpecify. The library tells a machine from the lambda that it stands in for by its type.
@SuppressWarnings({"exports", "FunctionalInterfaceMethodChanged"})
public interface Machine extends Work<@Nullable Object> {
    /**
     * Runs the body from the frame's position to its next suspension or its end, on the body's loop.
     *
     * @return the body's value, or what {@link Frame#suspend} returned
     * @throws Throwable what the body throws, which rejects its promise
     */
    @Nullable
    Object resume(Frame frame) throws Throwable;

    @Override
    default @Nullable Object call() {
        throw calledDirectly();
    }

    private static IllegalStateException calledDirectly() {
        return new IllegalStateException("A threadless body was called as a plain lambda. Only the library can run"
                + " one, so pass it to async, scope, fork or generate, and do not mock those.");
    }

    /** Like {@link Machine}, for the body of {@code scope}, which takes an argument. */
    @FunctionalInterface
    @SuppressWarnings("serial") // never serialised
    interface OfFunction extends CheckedFunction1<Object, @Nullable Object> {
        /** Like {@link Machine#resume}. The argument is the same each time. */
        @Nullable
        Object resume(Object argument, Frame frame) throws Throwable;

        @Override
        default @Nullable Object apply(Object argument) {
            throw calledDirectly();
        }
    }

    /**
     * Like {@link Machine}, for the body of {@code runScope} or {@code generate}, which takes an argument and has no
     * value.
     */
    @FunctionalInterface
    interface OfConsumer extends CheckedConsumer<Object> {
        /** Like {@link Machine#resume}. The argument is the same each time. */
        @Nullable
        Object resume(Object argument, Frame frame) throws Throwable;

        @Override
        default void accept(Object argument) {
            throw calledDirectly();
        }
    }
}
