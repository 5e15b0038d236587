package dev.thenable.stream;

import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * What the body of {@link AsyncStream#generate} gives its items to. Only that body may use it: to feed a stream from a
 * callback or another thread, use an {@link AsyncQueue}.
 *
 * <pre>{@code
 * AsyncStream<String> pages = AsyncStream.generate(out -> {
 *     for (String url : urls) {
 *         out.emit(await(download(url)));
 *     }
 * });
 * }</pre>
 *
 * @param <T> the type of the items
 */
@SuppressWarnings("exports") // users need not read JSpecify
public sealed interface Emitter<T extends @Nullable Object> permits AsyncStream.Emitting {
    /**
     * Hands an item to the consumer, and suspends the generator until another is asked for. It is JavaScript's
     * {@code yield}. The loop runs other code meanwhile.
     *
     * @param item the stream's next item, which may be null
     * @throws CancellationException if the stream is released instead. Let it pass, so that the generator ends.
     * @throws IllegalStateException if the caller is not the generator's own body
     */
    void emit(T item) throws Exception;
}
