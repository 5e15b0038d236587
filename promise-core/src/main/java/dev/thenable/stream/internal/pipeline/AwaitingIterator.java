package dev.thenable.stream.internal.pipeline;

import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.body.Waits;
import dev.thenable.promise.internal.kernel.Cell;
import io.vavr.control.Option;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The iterator behind {@code awaitEach}. */
public final class AwaitingIterator<T extends @Nullable Object> implements Iterator<T>, Waits.HasNext {
    private final Pipeline stream;
    private final int holder;
    private @Nullable Option<T> ahead;
    private @Nullable Promise<Option<T>> read;

    public AwaitingIterator(Pipeline stream, int holder) {
        this.holder = holder;
        this.stream = stream;
    }

    /** A second loop goes on where the first one stopped. */
    public Iterable<T> asIterable() {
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
        Promise<?> requested = request();
        if (requested != null) {
            receive(requested::join);
        }
        return requireNonNull(ahead);
    }

    @Override
    public @Nullable Promise<?> request() {
        read = ahead == null ? Read.<T>one(stream, holder) : null;
        return read;
    }

    @Override
    public void receive(Supplier<@Nullable Object> join) {
        Promise<Option<T>> requested = requireNonNull(read);
        read = null;
        try {
            ahead = Stage.<Option<T>>cast(join.get());
        } catch (Throwable error) {
            // The body was cancelled, or this is a plain handler, which may not wait and leaves the read pending.
            if (!requested.cancel() && requested.state() == Promise.State.FULFILLED) {
                ((Cell<?>) requested).unclaim();
            }
            if (requested.state() != Promise.State.REJECTED) {
                stream.close();
            }
            throw error;
        }
    }
}
