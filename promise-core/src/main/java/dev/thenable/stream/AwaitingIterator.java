package dev.thenable.stream;

import dev.thenable.promise.Promise;
import io.vavr.control.Option;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** The iterator behind {@link AsyncStream#awaitEach}. */
final class AwaitingIterator<T extends @Nullable Object> implements Iterator<T> {
    private final AsyncStream<T> stream;
    private @Nullable Option<T> ahead;

    AwaitingIterator(AsyncStream<T> stream) {
        this.stream = stream;
    }

    /** A second loop goes on where the first one stopped. */
    Iterable<T> asIterable() {
        return () -> this;
    }

    @Override
    public boolean hasNext() {
        return peek().isDefined();
    }

    @Override
    public T next() {
        Option<T> item = peek();
        if (item.isEmpty()) {
            throw new NoSuchElementException("The stream has ended. Ask hasNext() first.");
        }
        ahead = null;
        return item.get();
    }

    private Option<T> peek() {
        if (ahead == null) {
            Promise<Option<T>> read = stream.next();
            try {
                ahead = read.join();
            } catch (Throwable error) {
                // A cancelled body, or a plain handler, is refused without withdrawing (A2, A3).
                if (read.cancel() || read.state() == Promise.State.FULFILLED) {
                    stream.close();
                }
                throw error;
            }
        }
        return ahead;
    }
}
