package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What waits for work that has been told to stop: a cancelled await, and a limit. On real time, as threads are at work. */
@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class StoppedWorkTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<Object> log = new CopyOnWriteArrayList<>();
    private final Resolver<Boolean> begun = Promise.resolver();
    private final Semaphore mayReturn = new Semaphore(0);

    @SuppressWarnings("ImmutableEnumChecker") // the lambdas capture nothing
    enum Way {
        BLOCKING(Promise::blocking),
        COMPUTE(Promise::compute),
        BODY(work -> async(() -> await(Promise.blocking(work)))),
        STEPS(work -> Promise.resolve()
                .then(x -> Promise.blocking(work))
                .named("work")
                .timeout(ofHours(1))
                .andFinally(() -> {})),
        RETRY(work -> Promise.retry(Retry.attempts(2), () -> Promise.blocking(work)));

        final Function<Work<AutoCloseable>, Promise<AutoCloseable>> start;

        Way(Function<Work<AutoCloseable>, Promise<AutoCloseable>> start) {
            this.start = start;
        }
    }

    private AutoCloseable open() {
        begun.resolve(true);
        mayReturn.acquireUninterruptibly();
        log.add("opened");
        return () -> log.add("closed");
    }

    /** Cancels the body while its work runs, and lets that return only when the loop has nothing left to do. */
    private void cancelHalfway(Supplier<Promise<?>> body) {
        async(test.loop(), () -> {
                    Promise<?> running = body.get();
                    await(begun.promise());
                    running.cancel();
                    await(Promise.sleep(ofMillis(1)));
                    mayReturn.release();
                    await(running.andFinally(() -> log.add("ended")).settled());
                })
                .join();
    }

    @ParameterizedTest
    @EnumSource
    void a7_aResourceThatIsOpenedAfterTheCancelIsClosed(Way way) {
        cancelHalfway(() -> async(() -> {
            try (AutoCloseable resource = await(way.start.apply(this::open))) {
                await(Promise.blocking(() -> log.add("used")));
            }
        }));
        assertThat(log).containsExactly("opened", "closed", "ended");
    }

    @Test
    void a7_workWithoutAValueEndsBeforeTheAwaitThrowsAndFinallyMayAwait() {
        cancelHalfway(() -> async(() -> {
            try {
                await(Promise.blocking(() -> {
                    open();
                }));
                log.add("went on");
            } finally {
                await(Promise.blocking(() -> log.add("cleaned")));
            }
        }));
        assertThat(log).containsExactly("opened", "cleaned", "ended");
    }

    @Test
    void a3_a7_aLoopOverWorkThatAlwaysReturnsAValueEnds() {
        cancelHalfway(() -> async(() -> {
            await(Promise.blocking(this::open));
            while (log.size() < 100) {
                log.add(await(async(() -> "next")));
            }
        }));
        assertThat(log).containsExactly("opened", "ended");
    }

    @Test
    void a7_c7_anAwaitOutlastsTheItemsThatAFailedMapConcurrentStopped() {
        async(test.loop(), () -> {
                    try (AutoCloseable writer = () -> log.add("writer closed")) {
                        await(Promise.mapConcurrent(
                                List.of(1, 2),
                                2,
                                item -> item == 1
                                        ? Promise.blocking(this::open)
                                        : begun.promise().map(started -> {
                                            test.loop().setTimeout(ofMillis(1), mayReturn::release);
                                            throw new IOException();
                                        })));
                    } catch (IOException expected) {
                        log.add("failed");
                    }
                })
                .join();
        assertThat(log).containsExactly("opened", "writer closed", "failed");
    }

    private final AtomicInteger atWork = new AtomicInteger();
    private final AtomicInteger peak = new AtomicInteger();

    /** Takes far longer to stop than its timeout gives it. */
    private Promise<Object> slowToStop() {
        return async(() -> {
            peak.accumulateAndGet(atWork.incrementAndGet(), Math::max);
            try {
                return await(Promise.sleep(ofHours(1)));
            } finally {
                await(Promise.sleep(ofMillis(10)));
                atWork.decrementAndGet();
            }
        });
    }

    private Promise<Object> timedOut() {
        return slowToStop().timeout(Duration.ZERO).catchError(TimeoutException.class, late -> "late");
    }

    @Test
    void c12_mapConcurrentCountsWorkThatATimeoutOrASelectHasStoppedAtAnyDepth() {
        List<Callable<Promise<?>>> items = List.of(
                this::timedOut,
                () -> async(() -> await(timedOut())),
                () -> Promise.select(slowToStop(), Promise.resolve("first")),
                () -> Promise.mapConcurrent(List.of(1), 1, one -> timedOut()),
                this::timedOut);
        Promise.startOn(
                        test.loop(),
                        () -> Promise.mapConcurrent(items, 1, Callable::call).tap(all -> log.add(atWork.get())))
                .join();
        assertThat(peak).hasValue(1);
        assertThat(log).as("the result does not wait for the last").containsExactly(1);
    }

    @Test
    void c12_theRunsOfARepeatDoNotOverlap() {
        var runs = new AtomicInteger();
        Promise.startOn(
                        test.loop(),
                        () -> Promise.repeat(
                                Duration.ZERO,
                                () -> runs.incrementAndGet() < 4 ? timedOut() : Promise.reject(new IOException())))
                .settled()
                .join();
        assertThat(runs).hasValue(4);
        assertThat(peak).hasValue(1);
    }

    @Test
    void a7_c7_thatHoldsTooIfTheFailedItemWasCancelledBySomebodyElse() {
        async(test.loop(), () -> {
                    Promise<Void> shared = Promise.sleep(ofHours(1));
                    begun.promise().thenAccept(started -> {
                        test.loop().setTimeout(ofMillis(1), mayReturn::release);
                        shared.cancel();
                    });
                    try (AutoCloseable writer = () -> log.add("writer closed")) {
                        await(Promise.<Integer, Object>mapConcurrent(
                                List.of(1, 2), 2, item -> item == 1 ? Promise.blocking(this::open) : shared));
                    } catch (CancellationException expected) {
                        log.add("failed");
                    }
                })
                .join();
        assertThat(log).containsExactly("opened", "writer closed", "failed");
    }
}
