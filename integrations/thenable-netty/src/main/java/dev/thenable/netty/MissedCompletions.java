package dev.thenable.netty;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.ref.Reference;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Finds the futures that have completed without calling their listeners, as they do once their executor has stopped. A
 * future does not say which executor it has, so the pending ones are looked at twice a second, while there are any.
 */
final class MissedCompletions {
    private static final Executor AFTER_A_PAUSE = CompletableFuture.delayedExecutor(500, MILLISECONDS, Runnable::run);

    /** Weak, so that a future which everybody has dropped is collected with its chain. */
    private static final Set<Reference<Listener<?>>> PENDING = ConcurrentHashMap.newKeySet();

    private static final AtomicBoolean scheduled = new AtomicBoolean();

    private MissedCompletions() {}

    static void watch(Reference<Listener<?>> listener) {
        PENDING.add(listener);
        schedule();
    }

    static void forget(Reference<Listener<?>> listener) {
        PENDING.remove(listener);
    }

    private static void schedule() {
        if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
            AFTER_A_PAUSE.execute(MissedCompletions::look);
        }
    }

    private static void look() {
        scheduled.set(false);
        if (!PENDING.isEmpty()) {
            schedule();
        }
        for (Reference<Listener<?>> reference : PENDING) {
            Listener<?> listener = reference.get();
            if (listener == null) {
                forget(reference);
            } else {
                listener.settleIfDone();
            }
        }
    }
}
