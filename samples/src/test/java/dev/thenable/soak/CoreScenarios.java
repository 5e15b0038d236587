package dev.thenable.soak;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.util.Map.entry;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Retry;
import dev.thenable.stream.AsyncSemaphore;
import io.vavr.Tuple2;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;

/** The soak's work with chains, combinators, and bodies that have threads. */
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
                entry("semaphore", this::semaphore));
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
            return here + await(countOnAThread(trial, trial.anyLoop(), trial.size - here));
        });
    }

    static Promise<Integer> countOnAThread(Trial trial, EventLoop loop, int steps) {
        return Async.<Integer>async(loop, () -> countUp(trial, steps));
    }

    /** Awaits with a resource held, and again while it cleans up (A3). */
    private static int countUp(Trial trial, int steps) throws Exception {
        Runnable release = trial.lease();
        boolean failing = false;
        try {
            int count = 0;
            for (int i = 0; i < steps; i++) {
                count += trial.orFail(await(trial.later(1)));
            }
            return count;
        } catch (Injected failure) {
            failing = true;
            throw failure;
        } finally {
            cleanUp(trial, release, failing);
        }
    }

    private static void cleanUp(Trial trial, Runnable release, boolean failing) throws Exception {
        try {
            await(trial.later(0));
        } catch (CancellationException cancelled) {
            if (!failing) { // thrown from a finally, it would replace the failure
                throw cancelled;
            }
        } finally {
            release.run();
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
        // A closing loop cancels the sleep, and gather leaves its other input running (C7).
        Promise<Void> sleep = trial.watch(Promise.sleep(ofHours(1)));
        return trial.isDoomed()
                ? Promise.select(stuck.promise(), sleep.map(slept -> -1))
                : Promise.gather(stuck.promise(), sleep).map(Tuple2::_1);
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

    private Promise<Integer> semaphore(Trial trial) {
        return semaphore.withPermit(() -> {
            trial.check(permitsHeld.incrementAndGet() <= PERMITS, "got a permit too many");
            return trial.later(trial.size).map(trial::orFail).andFinally(permitsHeld::decrementAndGet);
        });
    }

    static List<Integer> ones(Trial trial) {
        return Collections.nCopies(trial.size, 1);
    }

    static int sum(List<Integer> numbers) {
        return numbers.stream().mapToInt(Integer::intValue).sum();
    }
}
