package dev.thenable.stream.internal.queue;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.stream.internal.pipeline.CallersLoop;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The items of an {@code AsyncQueue}, and who waits for one or for room. Guarded by this.
 *
 * <p>An item stays in the queue, reserved, until the waiting loop takes it (S2). If it left sooner, a waiter that timed
 * out and asked again could get a later item while the first was still on its way back.
 */
public final class QueueState {
    /** An item and its place in the queue's order. */
    public final class Item {
        private final long number = nextNumber++;
        public final @Nullable Object value;

        private Item(@Nullable Object value) {
            this.value = value;
        }

        /** For an item that left the queue and that nobody received. It goes back even if the queue is full or closed. */
        public void giveBack() {
            synchronized (QueueState.this) {
                givenBack.add(this);
                serve();
            }
        }
    }

    /** Called under the lock, so its methods only settle promises, which runs no handler (T2). */
    abstract static class Taker {
        /** Null for a thread outside any loop, which is served at once. */
        private final @Nullable CallersLoop loop = CallersLoop.here();

        /** Gives the item back if it is no longer waiting. */
        abstract void receive(Item item);

        /** The queue is closed and empty. */
        abstract void queueEnded();

        abstract void loopClosed();
    }

    public static final class Putter {
        private final @Nullable CallersLoop loop = CallersLoop.here();
        private final @Nullable Object value;
        public final Resolver<@Nullable Void> accepted = Promise.<@Nullable Void>resolver();

        private Putter(@Nullable Object value) {
            this.value = value;
        }
    }

    private final int capacity;
    private final Queue<Item> items = new ArrayDeque<>();

    /** These are older than all of {@link #items}, and come back in any order. */
    private final Queue<Item> givenBack = new PriorityQueue<>(1, Comparator.comparingLong(item -> item.number));

    private long nextNumber;
    private final Set<Taker> takers = new LinkedHashSet<>();
    private final Set<Putter> putters = new LinkedHashSet<>();

    /** How many takers have left the line, and wait for their loops to take an item for them. */
    private int reserved;

    /** The first putter's loop has been asked to put its item. One at a time keeps their order. */
    private boolean putterCalled;

    /** A taker may give its item straight back, and a long line of those must not fill the stack. */
    private boolean serving;

    private boolean closed;

    public QueueState(int capacity) {
        this.capacity = capacity;
    }

    private static IllegalStateException closedToPuts() {
        return new IllegalStateException(
                "The queue is closed, so the item was not added. Close it after the last put.");
    }

    public synchronized int size() {
        return items.size() + givenBack.size() - reserved;
    }

    /** False if it is closed or full, or others are waiting to put. */
    public synchronized boolean offer(@Nullable Object value) {
        if (closed || size() >= capacity || !putters.isEmpty()) {
            return false;
        }
        items.add(new Item(value));
        serve();
        return true;
    }

    /** Has the item wait for room. */
    public synchronized Putter put(@Nullable Object value) {
        Putter putter = new Putter(value);
        if (closed) {
            putter.accepted.reject(closedToPuts());
        } else {
            putters.add(putter);
            serve();
        }
        return putter;
    }

    /** Null if the caller must join the line. */
    public synchronized @Nullable Item takeNow() {
        if (reserved > 0 || size() == 0) {
            return null;
        }
        Item item = removeOldest();
        serve();
        return item;
    }

    synchronized void add(Taker taker) {
        takers.add(taker);
        serve();
    }

    synchronized void remove(Taker taker) {
        takers.remove(taker);
    }

    public synchronized void remove(Putter putter) {
        putters.remove(putter);
        serve();
    }

    public synchronized void close() {
        closed = true;
        putters.forEach(putter -> putter.accepted.reject(closedToPuts()));
        putters.clear();
        serve();
    }

    private Item removeOldest() {
        return (givenBack.isEmpty() ? items : givenBack).remove();
    }

    private void serve() {
        if (serving) {
            return;
        }
        serving = true;
        try {
            for (boolean served = true; served; ) {
                served = serveTaker() || servePutter();
            }
        } finally {
            serving = false;
        }
        if (closed && reserved == 0 && size() == 0) {
            takers.forEach(Taker::queueEnded);
            takers.clear();
        }
    }

    private boolean serveTaker() {
        if (takers.isEmpty() || size() == 0) {
            return false;
        }
        Taker taker = takers.iterator().next();
        takers.remove(taker);
        // Behind an earlier taker that is on its way, even on the same loop.
        if (taker.loop == null || (reserved == 0 && taker.loop.inLoop())) {
            taker.receive(removeOldest());
        } else {
            reserved++;
            taker.loop.post(() -> arrive(taker, true), () -> arrive(taker, false));
        }
        return true;
    }

    private synchronized void arrive(Taker taker, boolean onItsLoop) {
        reserved--;
        if (onItsLoop) {
            taker.receive(removeOldest());
        } else {
            taker.loopClosed();
        }
        serve();
    }

    private boolean servePutter() {
        if (putterCalled || putters.isEmpty() || size() >= capacity) {
            return false;
        }
        Putter putter = putters.iterator().next();
        if (putter.loop == null || putter.loop.inLoop()) {
            admit(putter);
            return true;
        }
        putterCalled = true;
        Runnable arrive = () -> arrive(putter);
        putter.loop.post(arrive, arrive); // a closed loop has no timeout left that could fall in between
        return false;
    }

    private synchronized void arrive(Putter putter) {
        putterCalled = false;
        if (putters.contains(putter) && size() < capacity) {
            admit(putter);
        }
        serve();
    }

    private void admit(Putter putter) {
        putters.remove(putter);
        if (putter.accepted.resolve(null)) {
            items.add(new Item(putter.value));
        }
    }
}
