package dev.thenable.promise.internal.offload;

import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Which thread is doing which offloaded work. It keeps no thread alive. */
final class Workers {
    /** Guarded by itself. */
    private static final Map<Thread, Worker> all = new WeakHashMap<>();

    private static final ThreadLocal<@Nullable Worker> OWN = new ThreadLocal<>();

    static final class Worker {
        /** Written by its thread. Others read it without a fence, as they only describe work that has long begun. */
        private @Nullable Offloaded<?> work;

        /** Returns what the thread was doing before. */
        @Nullable
        Offloaded<?> begin(@Nullable Offloaded<?> next) {
            Offloaded<?> before = work;
            work = next;
            return before;
        }
    }

    private Workers() {}

    static Worker ofThisThread() {
        Worker worker = OWN.get();
        if (worker == null) {
            worker = new Worker();
            OWN.set(worker);
            synchronized (all) {
                all.put(Thread.currentThread(), worker);
            }
        }
        return worker;
    }

    static @Nullable Offloaded<?> current() {
        Worker worker = OWN.get();
        return worker == null ? null : worker.work;
    }

    static @Nullable Thread anyDoing(Offloaded<?> work) {
        synchronized (all) {
            return all.entrySet().stream()
                    .filter(entry -> entry.getValue().work == work)
                    .map(Map.Entry::getKey)
                    .findAny()
                    .orElse(null);
        }
    }
}
