package dev.thenable.soak;

import dev.thenable.compute.RangeSolver;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The soak's work on the pools' threads. */
final class OffloadScenarios {
    private OffloadScenarios() {}

    static Map<String, Scenario> all() {
        return Map.of(
                "compute", OffloadScenarios::compute,
                "blocking", OffloadScenarios::blocking,
                "interruptible", OffloadScenarios::interruptible);
    }

    private static Promise<Integer> compute(Trial trial) {
        trial.mayDropFailures(); // only the first leaf to fail is heard (P3)
        AtomicInteger running = new AtomicInteger();
        RangeSolver<Integer> leaf = (from, to) -> {
            running.incrementAndGet();
            try {
                return trial.orFail(
                        IntStream.range(100 * from, 100 * to).map(i -> 1).sum() / 100);
            } finally {
                running.decrementAndGet();
            }
        };
        return Promise.compute(0, trial.size, leaf, Integer::sum)
                .andFinally(() -> trial.check(running.get() == 0, "ended before its leaves (P3, C4)"));
    }

    private static Promise<Integer> interruptible(Trial trial) {
        if (trial.isDisturbed() || trial.isDoomed()) {
            trial.mayDropFailures(); // what interrupted work throws is not reported (E4)
        }
        AtomicBoolean inUse = new AtomicBoolean();
        Work<Integer> work = () -> {
            occupy(trial, inUse);
            return trial.orFail(trial.size);
        };
        return withResource(trial, inUse, () -> Promise.blockingInterruptibly(work));
    }

    private static Promise<Integer> blocking(Trial trial) {
        AtomicBoolean inUse = new AtomicBoolean();
        Work<Integer> work = () -> {
            occupy(trial, inUse);
            trial.check(!Thread.currentThread().isInterrupted(), "was interrupted (C3)");
            return trial.orFail(trial.size);
        };
        return withResource(trial, inUse, () -> Promise.blocking(work));
    }

    private static void occupy(Trial trial, AtomicBoolean inUse) {
        inUse.set(true);
        LockSupport.parkNanos(trial.moment().toNanos() / 4);
        inUse.set(false);
    }

    private static Promise<Integer> withResource(Trial trial, AtomicBoolean inUse, Supplier<Promise<Integer>> use) {
        return Promise.using(trial.later(0).map(ready -> trial.lease()), release -> use.get(), release -> {
            trial.check(!inUse.get(), "released a resource in use (C4)");
            return trial.later(0).andFinally(release::run);
        });
    }
}
