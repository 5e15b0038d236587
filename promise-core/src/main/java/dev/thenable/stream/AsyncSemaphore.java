package dev.thenable.stream;

import static java.util.Objects.requireNonNull;

import dev.thenable.loop.internal.support.Arguments;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.kernel.Slot;
import dev.thenable.promise.internal.operator.Deferred;
import dev.thenable.stream.internal.pipeline.Stage;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Limits how much work is in flight at once, without blocking a thread. Any thread or loop may use it, and waiters are
 * served in the order they came.
 *
 * <pre>{@code
 * AsyncSemaphore connections = AsyncSemaphore.create(10);
 * Promise<String> page = connections.withPermit(() -> download("https://example.com"));
 * }</pre>
 *
 * <p>With one permit it is a lock that lasts across awaits. It is not reentrant: work that asks for a second permit
 * waits like any other.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncSemaphore {
    private final Object lock = new Object();

    // Guarded by the lock.
    private final Set<Deferred<Boolean>> waiting = new LinkedHashSet<>();

    /** Above zero only while nobody waits. */
    private int free;

    private AsyncSemaphore(int permits) {
        this.free = permits;
    }

    /**
     * {@return a new semaphore, with all its permits free}
     *
     * @param permits how many pieces of work may be in flight at once
     * @throws IllegalArgumentException if {@code permits} is less than 1
     */
    public static AsyncSemaphore create(int permits) {
        Arguments.positive(permits, "permits");
        return new AsyncSemaphore(permits);
    }

    /**
     * Waits for a permit, starts the work, and gives the permit back when that work has ended, however it ends.
     *
     * <p>Cancelling the promise while it waits gives up its place, and the work never starts. Cancelling it later
     * withdraws from the work. A body or a thread that is stopped, by that or by a timeout inside the work, keeps the
     * permit until it has returned, which may be after the promise has settled.
     *
     * @param work starts the work. It is called on the loop that is current at this call, so it must not block.
     * @return a promise of the work's value. It rejects with what {@code work} throws, or its promise rejects with.
     * @throws NullPointerException if {@code work} is null
     */
    public <T extends @Nullable Object> Promise<T> withPermit(Callable<? extends Promise<? extends T>> work) {
        requireNonNull(work, "work is null. Pass a function that starts the work.");
        return acquire().<T>then(permit -> {
            Slot slot = Slot.start(work::call);
            return Stage.<Promise<T>>cast(slot.work()).andFinally(() -> slot.release(this::release));
        });
    }

    private Promise<Boolean> acquire() {
        Deferred<Boolean> waiter;
        synchronized (lock) {
            if (free > 0) {
                free--;
                return Cell.holding(permit());
            }
            waiter = Deferred.here();
            waiting.add(waiter);
        }
        // Outside the lock, since adding a hook runs the user's context wrappers (T3).
        waiter.onCancel(() -> {
            synchronized (lock) {
                waiting.remove(waiter);
            }
        });
        return waiter;
    }

    /** It comes back if its waiter is cancelled before the work starts. */
    private Parcel permit() {
        return Parcel.of(true, this::release);
    }

    private void release() {
        Deferred<Boolean> next;
        do {
            synchronized (lock) {
                if (waiting.isEmpty()) {
                    free++;
                    return;
                }
                next = waiting.iterator().next();
                waiting.remove(next);
            }
        } while (!next.resolve(permit()));
    }
}
