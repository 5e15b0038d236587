package dev.thenable.stream.internal.source;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.operator.Using;
import dev.thenable.stream.internal.pipeline.Authored;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The items of an iterable or a Java stream. */
public final class IterableSource extends Stage {
    private final Iterable<?> items;
    private final @Nullable Work<Promise<?>> close;
    private final Work<@Nullable Object> next = Authored.<@Nullable Object>work(this::next);
    private @Nullable Iterator<?> iterator;

    public IterableSource(Iterable<?> items, @Nullable AutoCloseable resource) {
        this.items = items;
        this.close = resource == null ? null : Authored.<Promise<?>>cleanup(() -> Using.close(resource));
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        return next.call();
    }

    private @Nullable Object next() {
        if (iterator == null) {
            iterator = items.iterator();
        }
        return iterator.hasNext() ? iterator.next() : END;
    }

    @Override
    protected boolean holdsNothing() {
        return close == null;
    }

    @Override
    protected Promise<?> release(Poll poll) throws Throwable {
        return close == null ? Cell.DONE : close.call();
    }
}
