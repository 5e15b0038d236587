package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.HeapRoom;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import io.vavr.control.Try;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * What a settled promise holds: a {@link Failure}, a {@link Parcel}, or else its value. A value stands for itself, unless it could be
 * mistaken for a pending state.
 */
public final class Outcomes {
    private record Boxed(@Nullable Object value) {}

    public static final Object NULL = new Boxed(null);

    private Outcomes() {}

    public static Object ofValue(@Nullable Object value) {
        if (value == null) {
            return NULL;
        }
        return value instanceof Reaction ? new Boxed(value) : value;
    }

    /** Calls user code, and catches whatever it throws (E1). */
    public static Object ofCall(Work<?> work) {
        try {
            return ofValue(work.call());
        } catch (Throwable error) {
            return ofThrown(error);
        }
    }

    /** For what user code threw, which may be that the heap is full. */
    public static Failure ofThrown(Throwable error) {
        HeapRoom.makeRoomFor(error);
        return new Failure(error, null, false, Origin.of(Context.ofThrower(error), null), null);
    }

    /** The same outcome for another promise, which takes over the caller's claim. */
    public static Object passedOn(Object outcome) {
        return outcome instanceof Claimed claimed ? claimed.passedOn() : outcome;
    }

    /** Likewise, for a promise that any number may read. A value in transit has arrived then. */
    public static Object copy(Object outcome) {
        return outcome instanceof Parcel parcel ? ofValue(parcel.value) : passedOn(outcome);
    }

    /** Gives up the claims on outcomes that were being collected, the last first, and forgets them. */
    public static void unclaimAll(@Nullable Object[] outcomes, Loop home) {
        for (int i = outcomes.length - 1; i >= 0; i--) {
            if (outcomes[i] instanceof Parcel parcel) {
                outcomes[i] = NULL;
                parcel.unclaim();
            } else if (outcomes[i] instanceof Failure failure) {
                outcomes[i] = NULL;
                failure.unclaim(home);
            }
        }
    }

    // The value came from a promise of T, which is null only if T allows it.
    @SuppressWarnings({"unchecked", "NullAway", "TypeParameterUnusedInFormals"})
    public static <T extends @Nullable Object> T value(Object outcome) {
        return (T)
                (outcome instanceof Boxed boxed
                        ? boxed.value
                        : outcome instanceof Parcel parcel ? parcel.value : outcome);
    }

    public static Promise.State state(@Nullable Object outcome) {
        if (outcome instanceof Failure failure) {
            return failure.error instanceof CancellationException ? Promise.State.CANCELLED : Promise.State.REJECTED;
        }
        return outcome == null ? Promise.State.PENDING : Promise.State.FULFILLED;
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    public static <T extends @Nullable Object> T valueNow(Cell<?> promise) {
        Object outcome = promise.peek();
        if (outcome instanceof Parcel) {
            outcome = promise.claim();
        }
        if (outcome == null || outcome instanceof Failure) {
            throw wrongState("value", outcome);
        }
        return Outcomes.<T>value(outcome);
    }

    public static Throwable errorNow(@Nullable Object outcome) {
        if (outcome instanceof Failure failure) {
            return failure.error;
        }
        throw wrongState("error", outcome);
    }

    private static IllegalStateException wrongState(String wanted, @Nullable Object outcome) {
        return new IllegalStateException(
                "The promise is " + state(outcome) + ", so it has no " + wanted + ". Check state() first, or await it.",
                outcome instanceof Failure failure ? failure.error : null);
    }

    /** Turns outcomes that are all values into a list of those values, in place. */
    public static <T extends @Nullable Object> List<T> values(@Nullable Object[] outcomes) {
        return listOf(unboxAll(outcomes));
    }

    public static @Nullable Object[] unboxAll(@Nullable Object[] outcomes) {
        for (int i = 0; i < outcomes.length; i++) {
            if (outcomes[i] instanceof Boxed boxed) {
                outcomes[i] = boxed.value;
            } else if (outcomes[i] instanceof Parcel parcel) {
                outcomes[i] = parcel.value;
            }
        }
        return outcomes;
    }

    @SuppressWarnings("unchecked")
    public static <T extends @Nullable Object> List<T> listOf(@Nullable Object[] values) {
        return (List<T>) Collections.unmodifiableList(Arrays.asList(values));
    }

    /** A {@code Try} rethrows four kinds of error in place of holding them, so those are wrapped (E2). */
    @SuppressWarnings("removal") // ThreadDeath
    public static <T extends @Nullable Object> Try<T> toTry(Object outcome) {
        if (!(outcome instanceof Failure failure)) {
            return Try.success(Outcomes.<T>value(outcome));
        }
        Throwable error = failure.error;
        boolean fatal = error instanceof InterruptedException
                || error instanceof LinkageError
                || error instanceof ThreadDeath
                || error instanceof VirtualMachineError;
        return Try.failure(fatal ? new ExecutionException(error) : error);
    }
}
