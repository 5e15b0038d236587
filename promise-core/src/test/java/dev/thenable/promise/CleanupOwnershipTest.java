package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Promise.State.CANCELLED;
import static dev.thenable.testing.FullClose.closeFully;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.thenable.loop.EventLoop;
import dev.thenable.stream.AsyncStream;
import dev.thenable.testing.LoopExtension;
import io.vavr.CheckedRunnable;
import io.vavr.control.Option;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What closing spares, and what it does not. On real time, so that the work is still pending when the loop closes. */
@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class CleanupOwnershipTest {
    private static final Duration MOMENT = ofMillis(15);

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<Object> log = new CopyOnWriteArrayList<>();

    /** Each starts work that is at once cancelled, and whose cleanup is the given code. */
    enum Cleanup {
        FINALLY_BLOCK,
        FINALLY_THEN,
        RELEASE,
        STREAM_CLOSE;

        Promise<?> after(Callable<Promise<?>> code) {
            return switch (this) {
                case FINALLY_BLOCK ->
                    async(() -> {
                        try {
                            await(longSleep());
                        } finally {
                            await(code.call());
                        }
                    });
                case FINALLY_THEN -> longSleep().finallyThen(code);
                case RELEASE -> Promise.using(Promise.resolve(), held -> longSleep(), held -> code.call());
                case STREAM_CLOSE ->
                    AsyncStream.pull(() -> longSleep().map(Option::some), code).toList();
            };
        }
    }

    private static Promise<Void> longSleep() {
        return Promise.sleep(ofHours(1));
    }

    private static Promise<Void> pause() {
        return Promise.sleep(MOMENT);
    }

    /** Most of them hide from the library that the cleanup waits for the sleep. */
    private static Map<String, Callable<Promise<?>>> routes(EventLoop other) {
        return Map.ofEntries(
                Map.entry("handlers", () -> pause().then(slept -> pause()).then(slept -> pause())),
                Map.entry("callback", () -> Promise.create(done -> pause().onSettled(done::complete))),
                Map.entry(
                        "setTimeout",
                        () -> Promise.create(done -> EventLoop.current().setTimeout(MOMENT, () -> done.resolve(1)))),
                Map.entry(
                        "execute",
                        () -> Promise.create(
                                done -> EventLoop.current().execute(() -> pause().onSettled(done::complete)))),
                Map.entry("startOn", () -> pause().then(slept -> Promise.startOn(EventLoop.current(), () -> pause()))),
                Map.entry(
                        "body",
                        () -> Promise.create(done -> async(() -> await(pause())).onSettled(done::complete))),
                Map.entry(
                        "mapConcurrent",
                        () -> AsyncStream.from(List.of(1, 2, 3))
                                .mapConcurrent(2, item -> pause())
                                .toList()),
                Map.entry(
                        "generator",
                        () -> AsyncStream.generate(out -> out.emit(await(pause())))
                                .toList()),
                Map.entry(
                        "long stream",
                        () -> pause().then(slept ->
                                AsyncStream.from(Collections.nCopies(5000, 0)).toList())),
                Map.entry("retry", () -> {
                    var attempts = new AtomicInteger();
                    return Promise.retry(
                            Retry.attempts(3).backoff(MOMENT, MOMENT),
                            () -> attempts.incrementAndGet() < 3 ? Promise.reject(new IOException()) : pause());
                }),
                Map.entry("exported future", () -> Promise.from(pause().toCompletableFuture())),
                Map.entry("blocking thread", () -> {
                    EventLoop home = EventLoop.current();
                    return Promise.blocking(() -> await(Promise.startOn(home, () -> pause())));
                }),
                Map.entry("other loop", () -> {
                    EventLoop home = EventLoop.current();
                    return Promise.startOn(other, () -> pause().then(slept -> async(home, () -> await(pause()))));
                }));
    }

    private void closeDuring(Cleanup cleanup, boolean begunBeforeClose) throws Exception {
        var routes = routes(test.newLoop(EventLoop.builder()));
        var begun = new CountDownLatch(routes.size());
        List<Promise<?>> work = new ArrayList<>();
        test.run(() -> routes.forEach((name, route) -> work.add(cleanup.after(() -> {
            begun.countDown();
            return route.call().tap(done -> log.add(name));
        }))));
        if (begunBeforeClose) {
            test.run(() -> work.forEach(Promise::cancel));
            begun.await();
        }
        closeFully(test.loop());

        assertThat(log).containsExactlyInAnyOrderElementsOf(routes.keySet());
    }

    @ParameterizedTest
    @EnumSource
    void c4_closingSparesAllThatCleanupUnderWayHasStarted(Cleanup cleanup) throws Exception {
        closeDuring(cleanup, true);
    }

    @ParameterizedTest
    @EnumSource
    void c4_cleanupThatClosingItselfSetsOffMayStartAnything(Cleanup cleanup) throws Exception {
        closeDuring(cleanup, false);
    }

    @ParameterizedTest
    @EnumSource
    void c4_whatFinishedCleanupLeftBehindIsOrdinaryWork(Cleanup cleanup) throws Exception {
        List<Promise<?>> leftBehind = new CopyOnWriteArrayList<>();
        var ended = new CountDownLatch(1);
        Promise<?> work = test.call(() -> cleanup.after(() -> {
                    // Due within the 5 s that cleanup may take, so a close that waited for it would show.
                    EventLoop.current().setTimeout(ofSeconds(4), () -> log.add("fired"));
                    leftBehind.add(Promise.sleep(ofSeconds(4)));
                    leftBehind.add(async(() -> await(Promise.sleep(ofSeconds(4)))));
                    return pause();
                })
                .andFinally(ended::countDown));
        test.run(() -> {});
        test.run(work::cancel);
        ended.await();
        closeFully(test.loop());

        assertThat(log).isEmpty();
        assertThat(leftBehind).extracting(Promise::state).containsExactly(CANCELLED, CANCELLED);
    }

    @Test
    void c4_closingDropsATimerThatAndFinallySet() throws Exception {
        test.run(() -> longSleep().andFinally(() -> test.loop().setTimeout(ofSeconds(4), () -> log.add("fired"))));
        test.run(() -> Promise.resolve().andFinally(() -> test.loop().setTimeout(ofSeconds(4), () -> log.add("too"))));
        closeFully(test.loop());

        assertThat(log).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void l1_closingSparesOlderWorkThatCleanupWaitsFor(Cleanup cleanup) {
        async(test.loop(), () -> {
                    Resolver<Boolean> begun = Promise.resolver();
                    Promise<Void> older = async(() -> {
                        await(begun.promise());
                        await(Promise.sleep(ofMillis(50)));
                    });
                    Promise<?> work = cleanup.after(() -> {
                        begun.resolve(true);
                        return older.tap(done -> log.add("flushed"));
                    });
                    await(Promise.sleep(ofMillis(1)));
                    work.cancel();
                    await(begun.promise());
                    await(Promise.sleep(ofMillis(1)));
                    test.loop().close();
                })
                .join();
        closeFully(test.loop());

        assertThat(log).containsExactly("flushed");
    }

    @Test
    void c4_l1_closeWaitsForACancelledUsingThatIsStillAcquiring() throws Exception {
        EventLoop supplier = test.newLoop(EventLoop.builder());
        var suppliedBy = new CompletableFuture<Long>();
        Callable<Promise<Void>> supply = () -> Promise.sleep(ofMillis(100))
                .tap(slept -> supplier.execute(() -> suppliedBy.complete(System.nanoTime())));
        test.run(() -> Promise.using(
                        Promise.startOn(supplier, supply),
                        held -> Promise.resolve(log.add("used")),
                        held -> Promise.resolve(
                                log.add("released on its loop: " + test.loop().inLoop())))
                .cancel());

        long start = System.nanoTime();
        closeFully(test.loop());

        assumeTrue(
                suppliedBy.get(20, SECONDS) - start < SECONDS.toNanos(1),
                "the machine paused for the second that closing gives an idle acquisition");
        assertThat(log).containsExactly("released on its loop: true");
    }

    @Test
    void l1_aBodyThatWasSparedIsCancelledOnceItsCleanupHasEnded() throws Exception {
        Resolver<Boolean> closing = Promise.resolver();
        List<Promise<?>> left = new ArrayList<>();
        test.run(() -> {
            longSleep().onSettled((slept, error) -> closing.resolve(true));
            Promise.resolve().finallyThen(() -> {
                left.add(async(() -> await(longSleep())));
                return closing.promise();
            });
        });
        closeFully(test.loop());
        assertThat(left).singleElement().matches(body -> body.state() == CANCELLED);
        assertThat(test.takeReports()).as("reports of abandoned bodies").isEmpty();
    }

    @Test
    void c4_anOlderBodyThatCleanupWaitsForStartsCleanupToo() throws Exception {
        Resolver<Boolean> closing = Promise.resolver();
        test.run(() -> {
            longSleep().onSettled((slept, error) -> closing.resolve(true));
            Promise<?> older = async(() -> {
                await(closing.promise());
                await(Promise.startOn(test.loop(), () -> Promise.resolve(log.add("task"))));
            });
            Promise.resolve().finallyThen(() -> older);
        });
        closeFully(test.loop());
        assertThat(log).containsExactly("task");
    }

    @Test
    void l1_l2_anIdleAcquisitionIsNotReportedAtCloseAndIsStillReleased() throws Exception {
        Resolver<String> job = Promise.resolver();
        Resolver<String> released = Promise.resolver();
        test.run(() -> async(() -> await(Promise.using(
                job.promise(), taken -> longSleep(), taken -> Promise.resolve(released.resolve(taken))))));
        closeFully(test.loop());
        assertThat(test.takeReports()).isEmpty();
        job.resolve("late");
        assertThat(released.promise().join()).isEqualTo("late");
    }

    @Test
    void a4_aScopeThatRunsAsCleanupDuringCloseMayCancelItsOwnChild() throws Exception {
        test.run(() -> Cleanup.RELEASE.after(() -> Async.scope(scope -> {
                    Promise<Void> heartbeat = scope.fork(() -> await(longSleep()));
                    await(pause());
                    heartbeat.cancel();
                    return "flushed";
                })
                .tap(log::add)));
        closeFully(test.loop());

        assertThat(log).containsExactly("flushed");
    }

    @Test
    void l1_aHundredThousandSleepsUnderALongChainAreClosed() throws Exception {
        Promise<?> end = test.call(() -> {
            Promise<?> chain = Promise.gather(
                    Stream.generate(() -> longSleep()).limit(100_000).toList());
            for (int i = 0; i < 100_000; i++) {
                chain = chain.map(value -> value);
            }
            return chain;
        });
        closeWhileCleanupIsUnderWay();

        assertThat(end.state()).isEqualTo(CANCELLED);
    }

    @Test
    void l1_aLongChainOfBodiesThatAwaitEachOtherIsClosed() throws Exception {
        var cleaned = new AtomicInteger();
        Promise<?> end = test.call(() -> {
            Promise<?> last = longSleep();
            for (int i = 0; i < 1000; i++) {
                Promise<?> previous = last;
                last = async(() -> {
                    try {
                        await(previous);
                    } finally {
                        cleaned.incrementAndGet();
                    }
                });
            }
            return last;
        });
        closeWhileCleanupIsUnderWay();

        assertThat(end.state()).isEqualTo(CANCELLED);
        assertThat(cleaned).hasValue(1000);
    }

    private void closeWhileCleanupIsUnderWay() throws Exception {
        test.call(() -> Promise.resolve().finallyThen(() -> {
            test.loop().close();
            return pause().tap(slept -> log.add("cleaned"));
        }));
        closeFully(test.loop());
        assertThat(log).containsExactly("cleaned");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void l1_loopsThatCloseEachOtherAllClose(int count) throws Exception {
        // Not the extension's loops: after a deadlock it would hang as it closed them.
        List<EventLoop> ring = Stream.generate(EventLoop::create).limit(count).toList();
        var together = new Phaser(count);
        var cleaned = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            EventLoop next = ring.get((i + 1) % count);
            CheckedRunnable closeNext = () -> {
                Cleanup.FINALLY_BLOCK.after(() -> pause().tap(slept -> cleaned.countDown()));
                together.arriveAndAwaitAdvance();
                next.close();
            };
            if (i == 2) {
                async(ring.get(i), closeNext);
            } else {
                ring.get(i).execute(closeNext.unchecked());
            }
        }

        assertThat(cleaned.await(10, SECONDS)).as("every loop ran its cleanup").isTrue();
        ring.forEach(EventLoop::close);
    }
}
