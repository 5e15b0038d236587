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
import dev.thenable.stream.AsyncQueue;
import dev.thenable.stream.AsyncSemaphore;
import io.vavr.Tuple2;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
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
                entry("catch and retry", CoreScenarios::catchAndRetry),
                entry("catch everything", CoreScenarios::catchEverything),
                entry("try-with-resources", CoreScenarios::tryWithResources),
                entry("graceful close", CoreScenarios::gracefulClose),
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

    /** Awaits with a resource held, and again while it closes that. */
    @SuppressWarnings("try") // the resource is only held
    private static int countUp(Trial trial, int steps) throws Exception {
        Runnable release = trial.lease();
        try (AutoCloseable held = release::run;
                AutoCloseable slowToClose = () -> await(trial.later(0))) {
            int count = 0;
            for (int i = 0; i < steps; i++) {
                count += trial.orFail(await(trial.later(1)));
            }
            return count;
        }
    }

    /** A service that takes requests and shuts down. With time to spare, it must answer every one. */
    private static Promise<Integer> gracefulClose(Trial trial) {
        return Promise.<Integer>blocking(() -> {
            EventLoop service = trial.newLoop();
            AtomicInteger answered = new AtomicInteger();
            for (int i = 0; i < trial.size; i++) {
                service.execute(() -> trial.later(1).then(trial::later).thenAccept(answered::addAndGet));
            }
            trial.check(service.closeGracefully(Ledger.PATIENCE), "had work cut short by a graceful close");
            return trial.orFail(answered.get());
        });
    }

    /** Gives up on many takes and tries again. None of them may eat an item. */
    private static Promise<Integer> catchAndRetry(Trial trial) {
        AsyncQueue<Integer> queue = QueueScenarios.counting(trial);
        Promise<Integer> reader = Async.<Integer>async(() -> {
            int last = 0;
            while (last < trial.size) {
                try {
                    last = QueueScenarios.follow(trial, last, await(trial.impatiently(queue.take())));
                } catch (TimeoutException tooSlow) {
                    trial.checkOnOwnLoop();
                }
            }
            return last;
        });
        return reader.andFinally(queue::close);
    }

    /** Catches too much, as people do, so an attempt may swallow the cancellation. */
    private static Promise<Integer> catchEverything(Trial trial) {
        return Async.<Integer>async(() -> {
            int answer = 0;
            for (int attempt = 1; answer == 0; attempt++) {
                try {
                    answer = await(trial.later(trial.size));
                    if (attempt < 3) {
                        answer = 0;
                        throw trial.setback();
                    }
                } catch (Exception error) {
                    if (attempt == 3) {
                        throw error;
                    }
                }
            }
            return trial.orFail(answer);
        });
    }

    private static Promise<Integer> tryWithResources(Trial trial) {
        return Async.<Integer>async(() -> {
            try (Connection outer = await(Connection.open(trial));
                    Connection inner = await(Connection.open(trial))) {
                int first = await(Promise.<Integer>blocking(() -> outer.query(1)));
                return first + await(Promise.<Integer>blocking(() -> inner.query(trial.size - 1)));
            }
        });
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
                    case 2 -> trial.impatiently(never);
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
