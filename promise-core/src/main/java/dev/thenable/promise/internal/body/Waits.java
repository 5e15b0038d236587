package dev.thenable.promise.internal.body;

import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The waits of streams, each split at its await, so that a body without a thread can suspend there (W3). */
public final class Waits {
    private Waits() {}

    /** All of {@code emit}, from within the emitter's own body. */
    public static void emit(Emit emitter, @Nullable Object item) throws Exception {
        if (Body.current() instanceof ThreadlessBody) {
            throw new IllegalStateException("emit() was reached through a call from a threadless generator, which can"
                    + " emit only in its own lambda. Have the method return its items as an AsyncStream, and write"
                    + " for (var item : items.awaitEach()) out.emit(item) in the generator.");
        }
        StackRoom.require();
        Async.await(emitter.handOver(item));
    }

    /** An emitter. */
    public interface Emit {
        /** Returns what {@code emit} then awaits. */
        Promise<?> handOver(@Nullable Object item);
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
