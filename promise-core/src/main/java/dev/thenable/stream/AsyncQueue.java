package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vavr.control.Option;
import java.util.ArrayDeque;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue between producers and consumers, on any threads or loops. Both are served in the order they came. A
 * cancelled {@link #put} adds nothing, and a cancelled {@link #take} removes nothing.
 *
 * @param <T> an item
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncQueue<T extends @Nullable Object> {
    private interface Taker<T extends @Nullable Object> {
        /** Gets an item, or none once the queue is closed and empty. False if it is no longer waiting. */
        boolean receive(Option<T> item);
    }

    private record Putter<T extends @Nullable Object>(Option<T> item, Resolver<@Nullable Void> accepted) {}

    /** Guards all the mutable state. */
    private final Object lock = new Object();

    private final int capacity;
    private final ArrayDeque<Option<T>> items = new ArrayDeque<>();
    private final WaitingLine<Taker<T>> takers = new WaitingLine<>(lock);
    private final WaitingLine<Putter<T>> putters = new WaitingLine<>(lock);
    private boolean closed;

    private AsyncQueue(int capacity) {
        this.capacity = capacity;
    }

    /** {@return an empty queue that holds up to this many items} */
    public static <T extends @Nullable Object> AsyncQueue<T> bounded(int capacity) {
        if (capacity < 1) {
            throw new IllegalArgumentException("capacity is " + capacity + ". Pass 1 or more.");
        }
        return new AsyncQueue<>(capacity);
    }

    /** Adds an item as soon as there is room. Rejects with {@link IllegalStateException} if the queue closes first. */
    public Promise<@Nullable Void> put(T item) {
        Option<T> some = Option.some(item);
        Putter<T> putter;
        synchronized (lock) {
            if (closed) {
                return Promise.<@Nullable Void>reject(closedToPuts());
            }
            if (takers.serveFirst(taker -> taker.receive(some)) || (items.size() < capacity && items.add(some))) {
                return Promise.resolve();
            }
            putter = new Putter<>(some, Promise.<@Nullable Void>resolver());
            putters.add(putter);
        }
        putters.removeOnCancel(putter, putter.accepted);
        return putter.accepted.promise();
    }

    /** Removes the oldest item. Rejects with {@link NoSuchElementException} once the queue is closed and empty. */
    public Promise<T> take() {
        Resolver<T> taken = Promise.<T>resolver();
        serve(
                taken,
                item -> item.isDefined()
                        ? taken.resolve(item.get())
                        : taken.reject(new NoSuchElementException(
                                "The queue is closed and empty. Stop taking, or use stream().")));
        return taken.promise();
    }

    /**
     * {@return the items as they come, until the queue is closed and empty} Several streams share the items between
     * them, so closing one leaves the queue open.
     */
    public AsyncStream<T> stream() {
        return AsyncStream.<T>pull(
                () -> {
                    Resolver<Option<T>> taken = Promise.resolver();
                    serve(taken, taken::resolve);
                    return taken.promise();
                },
                Promise::resolve);
    }

    /** Refuses pending and later puts. The items already in the queue can still be taken. */
    public void close() {
        synchronized (lock) {
            closed = true;
            putters.dismissAll(putter -> putter.accepted.reject(closedToPuts()));
            takers.dismissAll(taker -> taker.receive(Option.none()));
        }
    }

    private void serve(Resolver<?> resolver, Taker<T> taker) {
        synchronized (lock) {
            if (!items.isEmpty()) {
                taker.receive(items.remove());
                putters.serveFirst(putter -> putter.accepted.resolve(null) && items.add(putter.item));
            } else if (closed) {
                taker.receive(Option.none());
            } else {
                takers.add(taker);
            }
        }
        if (resolver.promise().state() == Promise.State.PENDING) {
            takers.removeOnCancel(taker, resolver);
        }
    }

    private static IllegalStateException closedToPuts() {
        return new IllegalStateException(
                "The queue is closed, so the item was not added. Close it after the last put.");
    }
}
