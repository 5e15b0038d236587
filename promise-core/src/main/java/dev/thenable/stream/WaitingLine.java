package dev.thenable.stream;

import dev.thenable.promise.Resolver;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Waiters in the order they came, where one that is cancelled leaves at once. Guarded by its owner's lock. */
final class WaitingLine<W> {
    private final Object lock;
    private final Set<W> waiters = new LinkedHashSet<>();

    WaitingLine(Object lock) {
        this.lock = lock;
    }

    void add(W waiter) {
        waiters.add(waiter);
    }

    /** Call this outside the lock, since handing a hook over runs the user's context wrappers (T3). */
    void removeOnCancel(W waiter, Resolver<?> resolver) {
        resolver.onCancel(() -> {
            synchronized (lock) {
                waiters.remove(waiter);
            }
        });
    }

    /** Takes waiters from the front until one accepts, which a cancelled one does not. False if none did. */
    boolean serveFirst(Predicate<W> accepts) {
        for (Iterator<W> line = waiters.iterator(); line.hasNext(); ) {
            W waiter = line.next();
            line.remove();
            if (accepts.test(waiter)) {
                return true;
            }
        }
        return false;
    }
}
