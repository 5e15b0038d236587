package dev.thenable.stream;

import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Limits how much work is in flight at once. First come, first served. Any thread or loop may use it. */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncSemaphore {
    private final Object lock = new Object();
    private final WaitingLine<Resolver<Boolean>> waiting = new WaitingLine<>(lock);

    /** Above zero only while nobody waits. Guarded by the lock. */
    private int free;

    private AsyncSemaphore(int permits) {
        this.free = permits;
    }

    /** {@return a semaphore with this many permits} */
    public static AsyncSemaphore create(int permits) {
        Checks.atLeast(1, permits, "permits");
        return new AsyncSemaphore(permits);
    }

    /**
     * Waits for a permit, calls {@code work} on the current loop, and gives the permit back when that work has ended,
     * which for cancelled work may be after this promise has settled (C4). A cancelled waiter gives up its place.
     */
    public <T extends @Nullable Object> Promise<T> withPermit(Callable<? extends Promise<? extends T>> work) {
        requireNonNull(work, "work is null. Pass a function that starts the work.");
        Promise<Boolean> permit = acquire();
        Promise<T> result = Promise.<Boolean, T>using(permit, held -> work.call(), held -> release());
        if (permit.state() != Promise.State.PENDING) {
            return result;
        }
        // A hook, since cleanup would wait for the permit: using never cancels its acquisition (C5).
        return Promise.<T>create(waiter -> {
            waiter.onCancel(permit::cancel);
            waiter.follow(result);
        });
    }

    private Promise<Boolean> acquire() {
        Resolver<Boolean> waiter;
        synchronized (lock) {
            if (free > 0) {
                free--;
                return Promise.resolve(true);
            }
            waiter = Promise.resolver();
            waiting.add(waiter);
        }
        waiting.removeOnCancel(waiter, waiter);
        return waiter.promise();
    }

    private Promise<?> release() {
        synchronized (lock) {
            if (!waiting.serveFirst(waiter -> waiter.resolve(true))) {
                free++;
            }
        }
        return Promise.resolve();
    }
}
