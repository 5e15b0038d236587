package dev.thenable.promise.internal.body;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The waits of streams, cut in two at their await, so that a body without a thread can suspend there (W3). */
public final class Waits {
    private Waits() {}

    /** All of {@code emit}, from within the emitter's own body. */
    public static void emit(Emit emitter, @Nullable Object item) throws Exception {
        Waiter.refuseInHandler("emit()");
        StackRoom.require();
        Promise<?> refusal = emitter.handOver(item);
        ThreadedBody<?> body = (ThreadedBody<?>) present(Body.current());
        Waiter.<@Nullable Object>awaited(refusal == null ? body.pause() : body.await((Cell<?>) refusal));
    }

    /** An emitter. */
    public interface Emit {
        /** Returns what {@code emit} then awaits, or null if its body is to pause until it is woken. */
        @Nullable
        Promise<?> handOver(@Nullable Object item);
    }

    /** A read that has woken a generator, and that nothing else knows of yet. */
    public interface Asker {
        /** The generator has awaited or ended without taking this. Called inside it, so it must only schedule. */
        void notServed();
    }

    /** The iterator of {@code awaitEach()}. */
    public interface HasNext {
        /** Returns what {@code hasNext} then joins, or null if it knows its answer. */
        @Nullable
        Promise<?> request();

        /** Takes the outcome of that join. */
        void receive(Supplier<@Nullable Object> join);
    }
}
