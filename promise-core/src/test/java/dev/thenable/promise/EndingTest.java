package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Async.runScope;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.stream.AsyncSemaphore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** When cancelled work counts as ended, which is what the cleanup around it waits for. */
@Threadless
class EndingTest extends CancellationFixture {
    /** How one piece of work waits for another. */
    enum Link {
        DIRECTLY(other -> other),
        MAP(other -> other.map(value -> value)),
        RACE(other -> Promise.race(Promise.resolver().promise(), other)),
        AND_FINALLY(other -> other.andFinally(() -> {})),
        USING(other -> Promise.using(Promise.resolve(1), one -> other, one -> sleep(1))),
        BODY(other -> async(() -> await(other)));

        @SuppressWarnings("ImmutableEnumChecker") // the lambdas capture nothing
        final UnaryOperator<Promise<?>> to;

        Link(UnaryOperator<Promise<?>> to) {
            this.to = to;
        }
    }

    /** Gives up on the promise after 20 ms, and waits for longer than any cleanup here takes. */
    private static void timeOutAndWait(Promise<?> promise) throws Exception {
        assertThat(errorOf(promise.timeout(ofMillis(20)))).isInstanceOf(TimeoutException.class);
        await(sleep(1000));
    }

    private Promise<?> holding(String name, Promise<?> acquire, Callable<Promise<?>> use) {
        return Promise.using(acquire, held -> use.call(), held -> slowly(name + " released"));
    }

    private Promise<Void> waitThenClean(TaskScope scope, Callable<Promise<?>> awaited) {
        return scope.fork(() -> {
            try {
                await(sleep(1));
                await(awaited.call());
            } finally {
                await(slowly("cleaned"));
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void c4_siblingsThatWaitInACircleEndBeforeTheRelease(Link link) {
        for (int size : List.of(2, 3, 7)) {
            log.clear();
            List<Promise<?>> ring = new ArrayList<>();
            inBody(() -> timeOutAndWait(holding(
                    "outer",
                    Promise.resolve(),
                    () -> runScope(scope -> {
                        for (int i = 0; i < size; i++) {
                            int next = (i + 1) % size;
                            ring.add(waitThenClean(scope, () -> link.to.apply(ring.get(next))));
                        }
                    }))));

            assertThat(log).hasSize(size + 1).endsWith("cleaned", "outer released");
        }
    }

    @ParameterizedTest
    @EnumSource
    void c4_aChildThatWaitsForItsOwnScopeEnds(Link link) {
        List<Promise<?>> own = new ArrayList<>();
        inBody(() -> {
            own.add(runScope(scope -> waitThenClean(scope, () -> link.to.apply(own.get(0)))));
            own.get(0).andFinally(() -> log.add("ended")).onSettled((value, error) -> {});
            await(sleep(20));
            own.get(0).cancel();
            await(sleep(1000));
        });

        assertThat(log).containsExactly("cleaned", "ended");
    }

    @ParameterizedTest
    @EnumSource
    void a4_c4_aScopeFailsWithItsErrorThoughItsOtherChildrenWaitInACircle(Link link) {
        List<Promise<?>> pair = new ArrayList<>();
        inBody(() -> {
            Promise<Void> failing = runScope(scope -> {
                pair.add(waitThenClean(scope, () -> link.to.apply(pair.get(1))));
                pair.add(waitThenClean(scope, () -> link.to.apply(pair.get(0))));
                scope.own(failAfter(20, boom));
            });
            assertThat(errorOf(failing.timeout(ofSeconds(1)))).isSameAs(boom);
            assertThat(log).containsExactly("cleaned", "cleaned");
        });
    }

    @ParameterizedTest
    @EnumSource
    void c4_aCircleAcrossTwoLoopsEnds(Link link) throws Exception {
        List<EventLoop> loops = List.of(test.newLoop(EventLoop.builder()), test.newLoop(EventLoop.builder()));
        List<Promise<?>> pair = new CopyOnWriteArrayList<>();
        Resolver<Boolean> bothExist = Promise.resolver();
        var linked = new CountDownLatch(2);
        var cleaned = new AtomicInteger();
        for (int i = 0; i < 2; i++) {
            int other = 1 - i;
            pair.add(async(loops.get(i), () -> {
                try {
                    await(bothExist.promise());
                    Promise<?> awaited = link.to.apply(pair.get(other));
                    EventLoop.current().execute(linked::countDown);
                    await(awaited);
                } finally {
                    try {
                        await(sleep(5));
                    } catch (CancellationException own) {
                        // The other's cancellation may come first, and then its own strikes here.
                    }
                    cleaned.incrementAndGet();
                }
            }));
        }
        bothExist.resolve(true);
        linked.await();
        var cleanedAtTheEnd = new CompletableFuture<Integer>();
        Promise<?> watched = test.call(() ->
                runScope(scope -> pair.forEach(scope::own)).andFinally(() -> cleanedAtTheEnd.complete(cleaned.get())));
        watched.cancel();

        assertThat(cleanedAtTheEnd.get(10, SECONDS)).isEqualTo(2);
    }

    @Test
    void c4_siblingsEndThoughEachOnesFinallyWaitsForTheEndOfTheOther() {
        List<Promise<?>> pair = new ArrayList<>();
        inBody(() -> timeOutAndWait(holding(
                "outer",
                Promise.resolve(),
                () -> runScope(scope -> {
                    for (int other : List.of(1, 0)) {
                        pair.add(scope.fork(() -> {
                            try {
                                await(Promise.sleep(ofHours(1)));
                            } finally {
                                try {
                                    await(pair.get(other).andFinally(() -> log.add("saw the end")));
                                } catch (CancellationException swallowed) {
                                    // It goes on.
                                }
                            }
                        }));
                    }
                }))));

        assertThat(log).containsExactly("saw the end", "saw the end", "outer released");
    }

    @Test
    void c4_aFinallyThatWaitsForTheEndOfASiblingOutsideAnyCircleReallyWaits() {
        inBody(() -> timeOutAndWait(holding(
                "outer",
                Promise.resolve(),
                () -> runScope(scope -> {
                    Promise<Void> sibling = waitThenRollBack(scope, "sibling");
                    scope.fork(() -> {
                        try {
                            await(Promise.sleep(ofHours(1)));
                        } finally {
                            try {
                                await(sibling.andFinally(() -> log.add("saw the end")));
                            } catch (CancellationException swallowed) {
                                // It goes on.
                            }
                        }
                    });
                }))));

        assertThat(log).containsExactly("sibling rolled back", "saw the end", "outer released");
    }

    @ParameterizedTest
    @EnumSource
    void c4_aUsingThatIsCancelledWhileItAcquiresReleasesBeforeTheOneAroundIt(Link link) {
        inBody(() -> timeOutAndWait(holding(
                "outer", Promise.resolve(), () -> link.to.apply(holding("inner", sleep(100), () -> slowly("used"))))));

        assertThat(log).containsExactly("inner released", "outer released");
    }

    @Test
    void c4_cleanupHasEndedThoughAScopeThatItLeftRunningHasACancelledChild() {
        inBody(() -> {
            List<Promise<?>> left = new ArrayList<>();
            endless("source")
                    .finallyThen(() -> {
                        left.add(runScope(scope -> {
                            waitThenRollBack(scope, "child").cancel();
                            await(sleep(1000));
                        }));
                        return sleep(5);
                    })
                    .andFinally(() -> log.add(nowMillis()))
                    .cancel();
            await(sleep(20));
            assertThat(log).containsExactly("source stopped", 5L, "child rolled back");
            left.forEach(Promise::cancel);
        });
    }

    @Test
    void c4_aCancelledUsingWhoseAcquisitionFailsEndsThen() {
        inBody(() -> timeOutAndWait(holding(
                        "inner",
                        sleep(100).tap(slept -> log.add("failing")).map(slept -> throwBoom()),
                        Promise::resolve)
                .andFinally(() -> log.add("ended"))));
        test.loop().close();

        assertThat(log).containsExactly("failing", "ended");
        assertThat(test.takeReports())
                .singleElement()
                .satisfies(report -> assertThat(report).hasStackTraceContaining("boom"));
    }

    @Test
    void c4_nestedPermitsOfOneSemaphoreEndUnderATimeoutAndAreGivenBack() {
        AsyncSemaphore one = AsyncSemaphore.create(1);
        inBody(() -> {
            timeOutAndWait(
                    one.withPermit(() -> one.withPermit(() -> slowly("inner"))).andFinally(() -> log.add("ended")));
            await(one.withPermit(() -> slowly("next")).timeout(ofSeconds(1)));
        });

        assertThat(log).containsExactly("ended", "next");
    }

    @Test
    void a4_aChildThatDiesOfACancellationFromElsewhereFailsItsScope() {
        inBody(() -> {
            Promise<Void> elsewhere = Promise.sleep(ofHours(1));
            Promise<Void> scope = runScope(children -> {
                children.fork(() -> await(elsewhere));
                waitThenRollBack(children, "sibling");
            });
            elsewhere.cancel();

            assertThat(errorOf(scope.timeout(ofSeconds(1)))).isSameAs(elsewhere.exceptionNow());
            assertThat(log).containsExactly("sibling rolled back");
        });
    }

    @Test
    void a4_aChildThatThrowsACancellationOfItsOwnMakingFailsItsScope() {
        var thrown = new CancellationException("a future was cancelled");
        inBody(() -> assertThat(errorOf(runScope(scope -> scope.fork(() -> await(failAfter(1, thrown))))))
                .isSameAs(thrown));
    }

    @Test
    void a4_aChildWhoseOwnPromiseIsCancelledIsExcused() {
        inBody(() -> log.add(await(Async.scope(scope -> {
            waitThenRollBack(scope, "child").cancel();
            scope.own(Promise.sleep(ofHours(1))).cancel();
            return "result";
        }))));

        assertThat(log).containsExactly("child rolled back", "result");
    }
}
