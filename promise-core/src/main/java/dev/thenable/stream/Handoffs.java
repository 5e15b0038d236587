package dev.thenable.stream;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.operator.LoopJobs;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The items of an {@link AsyncQueue}, and who waits for one or for room. Guarded by this.
 *
 * <p>A waiter on a loop is served in a turn of that loop (S2). Until then its item stays here, only spoken for, so a
 * waiter that has given up takes nothing, and items always leave in order.
 */
final class Handoffs {
    /** What a taker gets once the queue is closed and empty. */
    static final Object CLOSED = new Object();

    private static final Object NULL = new Object();

    /** Called under the lock, so its methods only settle promises, which runs no handler (T2). */
    abstract static class Taker {
        /** Null for a thread outside any loop, which is served at once. */
        private final @Nullable EventLoop loop = LoopJobs.here();

        /** False if it is no longer waiting. */
        abstract boolean receive(Object item);

        abstract void loopClosed();
    }

    static final class Putter {
        private final @Nullable EventLoop loop = LoopJobs.here();
        private final Object item;
        final Resolver<@Nullable Void> accepted = Promise.<@Nullable Void>resolver();

        private Putter(Object item) {
            this.item = item;
        }
    }

    private final int capacity;
    private final ArrayDeque<Object> items = new ArrayDeque<>();
    private final Set<Taker> takers = new LinkedHashSet<>();
    private final Set<Putter> putters = new LinkedHashSet<>();

    /** Takers that have left the line, and whose loops have yet to take an item for them. */
    private int spokenFor;

    /** The first putter's loop has been asked to put its item. One at a time keeps their order. */
    private boolean putterCalled;

    private boolean closed;

    Handoffs(int capacity) {
        this.capacity = capacity;
    }

    static Object mask(@Nullable Object item) {
        return item == null ? NULL : item;
    }

    static @Nullable Object unmask(Object item) {
        return item == NULL ? null : item;
    }

    static IllegalStateException closedToPuts() {
        return new IllegalStateException(
                "The queue is closed, so the item was not added. Close it after the last put.");
    }

    synchronized int size() {
        return items.size() - spokenFor;
    }

    /** False if it is closed or full, or others are waiting to put. */
    synchronized boolean offer(@Nullable Object item) {
        if (closed || items.size() - spokenFor >= capacity || !putters.isEmpty()) {
            return false;
        }
        items.add(mask(item));
        if (!takers.isEmpty()) {
            serve();
        }
        return true;
    }

    /** Has the item wait for room. */
    synchronized Putter put(@Nullable Object item) {
        Putter putter = new Putter(mask(item));
        if (closed) {
            putter.accepted.reject(closedToPuts());
        } else {
            putters.add(putter);
            serve();
        }
        return putter;
    }

    /** An item, {@link #CLOSED}, or null if the caller must wait its turn. */
    synchronized @Nullable Object takeNow() {
        Object item = spokenFor == 0 ? items.poll() : null;
        if (item == null) {
            return closed && items.isEmpty() ? CLOSED : null;
        }
        if (!putterCalled && !putters.isEmpty()) {
            serve();
        }
        return item;
    }

    synchronized void add(Taker taker) {
        takers.add(taker);
        serve();
    }

    synchronized void remove(Taker taker) {
        takers.remove(taker);
    }

    synchronized void remove(Putter putter) {
        putters.remove(putter);
        serve();
    }

    synchronized void giveBack(Object item) {
        items.addFirst(item);
        serve();
    }

    synchronized void close() {
        closed = true;
        putters.forEach(putter -> putter.accepted.reject(closedToPuts()));
        putters.clear();
        serve();
    }

    private void serve() {
        for (boolean served = true; served; ) {
            served = serveTaker() || servePutter();
        }
        if (closed && items.isEmpty()) {
            takers.forEach(taker -> taker.receive(CLOSED));
            takers.clear();
        }
    }

    private boolean serveTaker() {
        if (items.size() == spokenFor || takers.isEmpty()) {
            return false;
        }
        Taker taker = takers.iterator().next();
        takers.remove(taker);
        // Behind an earlier taker that is on its way, even on the same loop.
        if (taker.loop == null || (spokenFor == 0 && taker.loop.inLoop())) {
            give(taker);
        } else {
            spokenFor++;
            LoopJobs.post(taker.loop, () -> arrive(taker, true), () -> arrive(taker, false));
        }
        return true;
    }

    private synchronized void arrive(Taker taker, boolean onItsLoop) {
        spokenFor--;
        if (onItsLoop) {
            give(taker);
        } else {
            taker.loopClosed();
        }
        serve();
    }

    private void give(Taker taker) {
        if (taker.receive(items.element())) {
            items.remove();
        }
    }

    private boolean servePutter() {
        if (putterCalled || putters.isEmpty() || items.size() - spokenFor >= capacity) {
            return false;
        }
        Putter putter = putters.iterator().next();
        if (putter.loop == null || putter.loop.inLoop()) {
            admit(putter);
            return true;
        }
        putterCalled = true;
        Runnable arrive = () -> arrive(putter); // a closed loop has no timeout left that could fall in between
        LoopJobs.post(putter.loop, arrive, arrive);
        return false;
    }

    private synchronized void arrive(Putter putter) {
        putterCalled = false;
        if (putters.contains(putter) && items.size() - spokenFor < capacity) {
            admit(putter);
        }
        serve();
    }

    private void admit(Putter putter) {
        putters.remove(putter);
        if (putter.accepted.resolve(null)) {
            items.add(putter.item);
        }
    }
}
