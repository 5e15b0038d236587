package dev.thenable.promise.internal.offload;

import dev.thenable.loop.internal.core.Dump;
import dev.thenable.loop.internal.core.Loop;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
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

    static {
        Dump.findWorkersWith(Workers::busyFor);
    }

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

    private static List<Dump.Worker> busyFor(Loop loop) {
        List<Dump.Worker> busy = new ArrayList<>();
        synchronized (all) {
            all.forEach((thread, worker) -> {
                Offloaded<?> work = worker.work;
                if (work != null && work.loop() == loop) {
                    busy.add(new Dump.Worker(thread, work.kind(), work));
                }
            });
        }
        return busy;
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
