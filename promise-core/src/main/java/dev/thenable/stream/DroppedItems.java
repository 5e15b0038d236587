package dev.thenable.stream;

import dev.thenable.promise.Promise;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Stands after a stage that {@code next()} has read. It keeps the items that nobody received, and gives them again in
 * their order, ahead of that stage's others (C5).
 */
final class DroppedItems extends Operator {
    private record Item(
            long number, @Nullable Object value, @Nullable Runnable toSource) {
        void giveBackToSource() {
            if (toSource != null) {
                toSource.run();
            }
        }
    }

    // Guarded by this.
    private final Queue<Item> items = new PriorityQueue<>(1, Comparator.comparingLong(Item::number));
    private boolean released;

    /** Spares the lock for a stream that drops nothing. */
    private volatile boolean hasItems;

    // For the read only.
    private long nextNumber;
    private @Nullable Item givenAgain;

    DroppedItems(Stage upstream) {
        super(upstream);
    }

    @Override
    public @Nullable Object poll(Poller poller) throws Throwable {
        givenAgain = hasItems ? removeOldest() : null;
        if (givenAgain == null) {
            return upstream.poll(poller);
        }
        poller.giveBack = givenAgain.toSource;
        return givenAgain.value;
    }

    private synchronized @Nullable Item removeOldest() {
        Item oldest = items.poll();
        hasItems = !items.isEmpty();
        return oldest;
    }

    /**
     * Returns what any thread runs to give back the item that has just been read.
     *
     * @param toSource runs instead, once the stream is released
     */
    Runnable giveBackOf(@Nullable Object value, @Nullable Runnable toSource) {
        Item item = givenAgain != null ? givenAgain : new Item(nextNumber++, value, toSource);
        givenAgain = null;
        return () -> {
            if (!keep(item)) {
                item.giveBackToSource();
            }
        };
    }

    private synchronized boolean keep(Item item) {
        if (!released) {
            items.add(item);
            hasItems = true;
        }
        return !released;
    }

    @Override
    public boolean holdsNothing() {
        return upstream.holdsNothing();
    }

    @Override
    public Promise<?> release(int depth) {
        List<Item> unread = new ArrayList<>(0);
        synchronized (this) {
            released = true;
            for (Item item; (item = removeOldest()) != null; ) {
                unread.add(item);
            }
        }
        unread.forEach(Item::giveBackToSource);
        return super.release(depth);
    }
}
