package dev.thenable.stream;

import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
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
    private final WaitingLine<Resolver<Boolean>> waiting = new WaitingLine<>(lock);

    /** Above zero only while nobody waits. Guarded by the lock. */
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
        Checks.atLeast(1, permits, "permits");
        return new AsyncSemaphore(permits);
    }

    /**
     * Waits for a permit, starts the work, and gives the permit back when that work has ended, however it ends.
     *
     * <p>Cancelling the promise while it waits gives up its place, and the work never starts. Cancelling it later
     * withdraws from the work. If that stops a body or a thread, the permit is kept until it has returned, which may be
     * after the promise has settled.
     *
     * @param work starts the work. It is called on the loop that is current at this call, so it must not block.
     * @return a promise of the work's value. It rejects with what {@code work} throws, or its promise rejects with.
     * @throws NullPointerException if {@code work} is null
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
