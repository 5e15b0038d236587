package dev.thenable.soak;

import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.stream.AsyncQueue;
import dev.thenable.stream.AsyncStream;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** The soak's bodies that have no thread, mixed with some that have. */
@Threadless
final class ThreadlessScenarios {
    private ThreadlessScenarios() {}

    static Map<String, Scenario> all() {
        return Map.of(
                "threadless body",
                ThreadlessScenarios::body,
                "threadless catch and retry",
                ThreadlessScenarios::catchAndRetry,
                "threadless catch everything",
                ThreadlessScenarios::catchEverything,
                "threadless try-with-resources",
                ThreadlessScenarios::tryWithResources,
                "threadless scope",
                ThreadlessScenarios::scope,
                "threadless generator",
                ThreadlessScenarios::generator);
    }

    /** Compiled without await-compiler, every scenario here would pass, on threads (W7). */
    static void assertRewritten(EventLoop loop) {
        Thread ofATask =
                CompletableFuture.supplyAsync(Thread::currentThread, loop).join();
        Promise<Thread> ofABody = Async.<Thread>async(loop, () -> {
            await(Promise.resolve());
            return Thread.currentThread();
        });
        assertThat(ofABody.join()).as("the thread of a threadless body (W1)").isSameAs(ofATask);
    }

    private static Promise<Integer> body(Trial trial) {
        return Async.<Integer>async(() -> {
            trial.checkOnOwnLoop();
            int here = await(countUp(trial, trial.size / 2));
            trial.checkOnOwnLoop();
            return here + await(CoreScenarios.countOnAThread(trial, trial.anyLoop(), trial.size - here));
        });
    }

    /** Awaits with a resource held, and again while it cleans up (A3). */
    private static Promise<Integer> countUp(Trial trial, int steps) {
        return Async.<Integer>async(() -> {
            Runnable release = trial.lease();
            int count = 0;
            try {
                for (int i = 0; i < steps; i++) {
                    count += await(trial.later(1));
                }
            } finally {
                try {
                    await(trial.later(0));
                } finally {
                    release.run();
                }
            }
            return trial.orFail(count);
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
        int third = trial.size / 3;
        Promise<Integer> scope = Async.scope(tasks -> {
            Promise<Integer> forked = tasks.<Integer>fork(() -> {
                running.incrementAndGet();
                try {
                    return await(countUp(trial, third));
                } finally {
                    running.decrementAndGet();
                }
            });
            Promise<Integer> threaded = tasks.own(CoreScenarios.countOnAThread(trial, trial.anyLoop(), third));
            Promise<Integer> elsewhere =
                    tasks.own(Promise.startOn(trial.anyLoop(), () -> countUp(trial, trial.size - 2 * third)));
            return await(trial.watch(forked)) + await(trial.watch(threaded)) + await(trial.watch(elsewhere));
        });
        return scope.andFinally(() -> trial.check(running.get() == 0, "ended before its children (A4, C4)"));
    }

    private static Promise<Integer> generator(Trial trial) {
        AsyncStream<Integer> threadless = AsyncStream.generate(out -> {
            Runnable release = trial.lease();
            try {
                while (true) {
                    out.emit(await(trial.later(1)));
                }
            } finally {
                release.run();
            }
        });
        return Async.<Integer>async(() -> {
            int count = 0;
            try (AsyncStream<Integer> both = AsyncStream.merge(threadless, StreamScenarios.generated(trial))) {
                for (int one : both.awaitEach()) {
                    count += trial.orFail(one);
                    if (count == trial.size) {
                        break;
                    }
                }
            }
            return count;
        });
    }
}
