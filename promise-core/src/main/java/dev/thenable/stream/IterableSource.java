package dev.thenable.stream;

import dev.thenable.promise.Promise;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The source behind {@link AsyncStream#from(Iterable)}. */
final class IterableSource implements Stage {
    private final Iterable<?> items;
    private @Nullable Iterator<?> iterator;

    IterableSource(Iterable<?> items) {
        this.items = items;
    }

    @Override
    public @Nullable Object poll() {
        if (iterator == null) {
            iterator = items.iterator();
        }
        return iterator.hasNext() ? iterator.next() : END;
    }

    @Override
    public Promise<?> release() {
        return Promise.resolve();
    }
}
