package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.operator.Using;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The source behind {@link AsyncStream#from(Iterable)}, and that for a {@code java.util.stream.Stream}. */
final class IterableSource implements Stage {
    private final Iterable<?> items;
    private final @Nullable AutoCloseable resource;
    private @Nullable Iterator<?> iterator;

    IterableSource(Iterable<?> items, @Nullable AutoCloseable resource) {
        this.items = items;
        this.resource = resource;
    }

    @Override
    public @Nullable Object poll(Poller poller) {
        if (iterator == null) {
            iterator = items.iterator();
        }
        return iterator.hasNext() ? iterator.next() : END;
    }

    @Override
    public boolean holdsNothing() {
        return resource == null;
    }

    @Override
    public Promise<?> release(int depth) throws Exception {
        return Using.close(resource);
    }
}
