package dev.thenable.endurance;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.util.Map.entry;

import dev.thenable.compute.RangeSolver;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Retry;
import dev.thenable.promise.Work;
import dev.thenable.stream.AsyncQueue;
import dev.thenable.stream.AsyncSemaphore;
import dev.thenable.stream.AsyncStream;
import io.vavr.Tuple2;
import io.vavr.control.Option;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** The soak's work that needs no descriptor. */
final class CoreScenarios {
    private static final int PERMITS = 2;

    // Shared by all trials on all loops, so whatever a trial leaves attached to them adds up.
    private final Promise<Integer> never = Promise.<Integer>resolver().promise();
    private final AsyncSemaphore semaphore = AsyncSemaphore.create(PERMITS);
    private final AtomicInteger permitsHeld = new AtomicInteger();

    Map<String, Scenario> all() {
        return Map.ofEntries(
                entry("chain", CoreScenarios::chain),
                entry("combinators", this::combinators),
                entry("body", CoreScenarios::body),
                entry("scope", CoreScenarios::scope),
                entry("hang", CoreScenarios::hang),
                entry("retry", this::retry),
                entry("compute", CoreScenarios::compute),
                entry("blocking", CoreScenarios::blocking),
                entry("semaphore", this::semaphore),
                entry("generator", CoreScenarios::generator),
                entry("queue", CoreScenarios::queue));
    }

    private static Promise<Integer> chain(Trial trial) {
        Promise<Integer> chain = trial.later(0);
        for (int i = 0; i < trial.size; i++) {
            chain = trial.watch(chain.then(trial::later).map(count -> {
                trial.checkOnOwnLoop();
                return trial.orFail(count + 1);
            }));
            if (trial.oneIn(4)) {
                chain = chain.andFinally(trial.lease()::run);
            }
        }
        return chain;
    }

    private Promise<Integer> combinators(Trial trial) {
        trial.cancelsItsParts();
        Promise<Integer> shared = trial.later(1);
        Promise<Integer> raced = Promise.race(List.of(never, shared));
        Promise<Integer> first = Promise.any(List.of(Promise.<Integer>reject(trial.setback()), shared));
        Promise<List<Integer>> mapped =
                Promise.mapConcurrent(ones(trial), 3, one -> trial.later(one).map(trial::orFail));
        return Promise.gather(trial.watch(raced), trial.watch(first), trial.watch(mapped))
                .map(all -> all._1() * all._2() * sum(all._3()));
    }

    private static Promise<Integer> body(Trial trial) {
        return Async.<Integer>async(() -> {
            trial.checkOnOwnLoop();
            int here = countUp(trial, trial.size / 2);
            return here + await(Async.<Integer>async(trial.anyLoop(), () -> countUp(trial, trial.size - here)));
        });
    }

    /** Awaits with a resource held, and again while it cleans up (A3). */
    private static int countUp(Trial trial, int steps) throws Exception {
        Runnable release = trial.lease();
        try {
            int count = 0;
            for (int i = 0; i < steps; i++) {
                count += trial.orFail(await(trial.later(1)));
            }
            return count;
        } finally {
            try {
                await(trial.later(0));
            } finally {
                release.run();
            }
        }
    }

    private static Promise<Integer> scope(Trial trial) {
        trial.cancelsItsParts();
        AtomicInteger running = new AtomicInteger();
        Promise<Integer> scope = Async.scope(tasks -> {
            List<Promise<Integer>> children = new ArrayList<>();
            for (int steps : List.of(trial.size / 3, trial.size / 3, trial.size / 3)) {
                children.add(trial.watch(tasks.<Integer>fork(() -> {
                    running.incrementAndGet();
                    try {
                        return countUp(trial, steps);
                    } finally {
                        running.decrementAndGet();
                    }
                })));
            }
            children.add(tasks.own(trial.later(trial.size % 3)));
            return sum(await(Promise.gather(children)));
        });
        return scope.andFinally(() -> trial.check(running.get() == 0, "ended before its children (A4, C4)"));
    }

    /** Only the cancel or the timeout ends this, so both win now and then, however fast the machine. */
    private static Promise<Integer> hang(Trial trial) {
        if (!trial.isDisturbed()) {
            return trial.later(trial.size);
        }
        Resolver<Integer> stuck = Promise.resolver();
        stuck.onCancel(trial.lease()::run);
        return Promise.gather(stuck.promise(), trial.watch(Promise.sleep(ofHours(1))))
                .map(Tuple2::_1);
    }

    private Promise<Integer> retry(Trial trial) {
        AtomicInteger attempts = new AtomicInteger();
        Retry policy = Retry.attempts(3).backoff(ofNanos(50_000), ofMillis(1));
        return Promise.<Integer>retry(policy, () -> switch (attempts.incrementAndGet()) {
                    case 1 -> Promise.<Integer>reject(trial.setback());
                    case 2 -> never.timeout(trial.moment());
                    default -> trial.later(trial.size);
                })
                .map(trial::orFail);
    }

    private static Promise<Integer> compute(Trial trial) {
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

    private static Promise<Integer> blocking(Trial trial) {
        AtomicBoolean inUse = new AtomicBoolean();
        Work<Integer> work = () -> {
            inUse.set(true);
            LockSupport.parkNanos(trial.moment().toNanos() / 8);
            inUse.set(false);
            return trial.orFail(trial.size);
        };
        return Promise.using(trial.later(trial.lease()), release -> Promise.blocking(work), release -> {
            trial.check(!inUse.get(), "released a resource in use (C4)");
            return trial.later(0).andFinally(release::run);
        });
    }

    private Promise<Integer> semaphore(Trial trial) {
        return semaphore.withPermit(() -> {
            trial.check(permitsHeld.incrementAndGet() <= PERMITS, "got a permit too many");
            return trial.later(trial.size).map(trial::orFail).andFinally(permitsHeld::decrementAndGet);
        });
    }

    private static Promise<Integer> generator(Trial trial) {
        trial.cancelsItsParts();
        AsyncStream<Integer> endless = AsyncStream.generate(out -> {
            Runnable release = trial.lease();
            try {
                while (true) {
                    out.emit(await(trial.later(1)));
                }
            } finally {
                release.run();
            }
        });
        return endless.take(trial.size)
                .mapConcurrent(3, one -> trial.later(one).map(trial::orFail))
                .batch(4)
                .map(CoreScenarios::sum)
                .toList()
                .map(CoreScenarios::sum);
    }

    /** The producer is on another loop, and stops when the consumer's release closes the queue. */
    private static Promise<Integer> queue(Trial trial) {
        AsyncQueue<Integer> queue = AsyncQueue.bounded(2);
        Runnable release = trial.lease();
        trial.watch(Async.<Boolean>async(trial.anyLoop(), () -> {
            try {
                while (true) {
                    await(queue.put(1));
                }
            } catch (IllegalStateException closed) {
                return true;
            }
        }));
        AsyncStream<Integer> items = AsyncStream.pull(() -> queue.take().map(Option::some), () -> {
            queue.close();
            release.run();
            return Promise.resolve();
        });
        return items.take(trial.size).map(trial::orFail).toList().map(CoreScenarios::sum);
    }

    private static List<Integer> ones(Trial trial) {
        return Collections.nCopies(trial.size, 1);
    }

    private static int sum(List<Integer> numbers) {
        return numbers.stream().mapToInt(Integer::intValue).sum();
    }
}
