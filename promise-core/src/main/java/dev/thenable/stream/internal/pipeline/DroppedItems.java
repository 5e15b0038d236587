package dev.thenable.stream.internal.pipeline;

import dev.thenable.promise.Promise;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Keeps the items of {@code next()} that nobody received, and gives them again in their order, ahead of all others (C5). */
final class DroppedItems extends Operator {
    private final class Item implements Runnable {
        final long number = nextNumber++;
        final @Nullable Object value;
        final @Nullable Runnable toSource;

        Item(@Nullable Object value, @Nullable Runnable toSource) {
            this.value = value;
            this.toSource = toSource;
        }

        /** Any thread. Once the stream is released, it goes further back if it can. */
        @Override
        public void run() {
            if (keep(this)) {
                wake();
            } else if (toSource != null) {
                toSource.run();
            }
        }
    }

    // Written under this lock. Null while empty, so a stream that drops nothing never takes the lock.
    private volatile @Nullable TreeMap<Long, Item> items;
    private boolean released;

    private long nextNumber;

    DroppedItems(Stage upstream) {
        super(upstream);
    }

    @Override
    public @Nullable Object poll(Poll poll) throws Throwable {
        listen(poll);
        Item item = items == null ? null : removeOldest();
        if (item == null) {
            Object polled = upstream.poll(poll);
            if (polled instanceof Signal) {
                return polled;
            }
            item = new Item(polled, poll.giveBack);
        }
        poll.giveBack = item;
        return item.value;
    }

    private synchronized @Nullable Item removeOldest() {
        TreeMap<Long, Item> kept = items;
        if (kept != null && kept.size() == 1) {
            items = null;
        }
        return kept == null ? null : kept.pollFirstEntry().getValue();
    }

    private synchronized boolean keep(Item item) {
        if (!released) {
            TreeMap<Long, Item> kept = Objects.requireNonNullElseGet(items, TreeMap::new);
            kept.put(item.number, item);
            items = kept;
        }
        return !released;
    }

    @Override
    protected boolean takesItemsBack() {
        return true;
    }

    @Override
    protected Promise<?> release(Poll poll) {
        synchronized (this) {
            released = true;
        }
        for (Item item; (item = removeOldest()) != null; ) {
            item.run();
        }
        return super.release(poll);
    }
}
