package dev.thenable.promise.internal.offload;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Which thread is doing which offloaded work. It keeps no thread alive. */
final class Workers {
    /** Guarded by itself. */
    private static final Map<Thread, Worker> all = new WeakHashMap<>();

    /** Weak, or an executor that outlives the library would keep its class loader alive. */
    private static final ThreadLocal<@Nullable WeakReference<Worker>> OWN = new ThreadLocal<>();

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
        Worker worker = known();
        if (worker == null) {
            worker = new Worker();
            OWN.set(new WeakReference<>(worker));
            synchronized (all) {
                all.put(Thread.currentThread(), worker);
            }
        }
        return worker;
    }

    private static @Nullable Worker known() {
        WeakReference<Worker> own = OWN.get();
        return own == null ? null : own.get();
    }

    static @Nullable Offloaded<?> current() {
        Worker worker = known();
        return worker == null ? null : worker.work;
    }

    static Map<Offloaded<?>, List<Thread>> byWork() {
        Map<Offloaded<?>, List<Thread>> busy = new HashMap<>();
        synchronized (all) {
            all.forEach((thread, worker) -> {
                Offloaded<?> work = worker.work;
                if (work != null) {
                    busy.computeIfAbsent(work, first -> new ArrayList<>()).add(thread);
                }
            });
        }
        return busy;
    }
}
