package dev.thenable.stream;

import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A generator's way to its consumer.
 *
 * @param <T> the item
 * @see AsyncStream#generate
 */
@SuppressWarnings("exports") // users need not read JSpecify
public sealed interface Emitter<T extends @Nullable Object> permits Generator {
    /**
     * JavaScript's {@code yield}: hands the item over, and suspends the generator until another is asked for.
     *
     * @throws CancellationException if the stream is released instead. Let it pass, so that the generator ends
     * @throws IllegalStateException outside the generator's own body
     */
    void emit(T item) throws Exception;
}
