package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.HeldWatchdog.whileWatchdogIsHeld;
import static dev.thenable.testing.Patience.PATIENCE;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Map.entry;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.compute.Problem;
import dev.thenable.compute.RangeSolver;
import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.stream.AsyncStream;
import dev.thenable.testing.LoopExtension;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class ReportContextTest extends PromiseFixture {
    private final AsyncLocal<Object> request = AsyncLocal.create();
    private final ThreadLocal<String> legacy = new ThreadLocal<>();
    private final Queue<String> seen = new ConcurrentLinkedQueue<>();
    private Handle propagation = () -> false;

    @BeforeEach
    void listen() {
        test.loop().setErrorHandler(error -> seen.add(request.get() + " " + legacy.get()));
    }

    @AfterEach
    void removeTheWrapper() {
        propagation.cancel();
    }

    private void propagateLegacy() {
        propagation = AsyncLocal.propagate(task -> {
            String captured = legacy.get();
            return () -> {
                String before = legacy.get();
                legacy.set(captured);
                try {
                    task.run();
                } finally {
                    legacy.set(before);
                }
            };
        });
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // it never returns
    private static <T> T fail() {
        throw new IllegalStateException();
    }

    private Map<String, Runnable> waysToFail(Resolver<String> shared, CompletableFuture<String> foreign) {
        EventLoop loop = test.loop();
        return Map.ofEntries(
                entry("task", () -> loop.execute(ReportContextTest::fail)),
                entry("microtask", () -> loop.queueMicrotask(ReportContextTest::fail)),
                entry("timer", () -> loop.setTimeout(ofMillis(1), ReportContextTest::fail)),
                entry("callback", () -> Promise.resolve().onSettled((value, error) -> fail())),
                entry(
                        "hook",
                        () -> Promise.create(r -> r.onCancel(ReportContextTest::fail))
                                .cancel()),
                entry("reject", () -> Promise.reject(boom)),
                entry("create", () -> Promise.create(r -> r.reject(boom))),
                entry("handler", () -> after(1, 1).map(one -> fail()).map(x -> x)),
                entry("passing", () -> shared.promise().map(x -> x)),
                entry("foreign", () -> Promise.from(foreign)),
                entry("timeout", () -> Promise.resolver().promise().timeout(ofMillis(1))),
                entry("finally", () -> Promise.resolve().andFinally(ReportContextTest::fail)),
                entry("release", () -> Promise.using(after(1, 1), Promise::resolve, one -> fail())),
                entry("gather", () -> Promise.gather(List.of(failAfter(1, boom)))),
                entry("any", () -> Promise.any(List.of(failAfter(1, boom)))),
                entry("retry", () -> Promise.retry(Retry.attempts(1), ReportContextTest::fail)),
                entry("repeat", () -> Promise.repeat(ZERO, ReportContextTest::fail)),
                entry("mapConcurrent", () -> Promise.mapConcurrent(List.of(1), 1, one -> fail())),
                entry("blocking", () -> Promise.blocking(() -> throwBoom())),
                entry("compute", () -> Promise.<Integer>compute(0, 9, (from, to) -> fail(), Integer::sum)),
                entry("stream", () -> AsyncStream.from(List.of(1)).forEach(one -> fail())),
                entry("body", () -> async(() -> await(failAfter(1, boom)))),
                entry("scope", () -> Async.scope(scope -> scope.fork(() -> await(failAfter(1, boom))))),
                entry(
                        "cancelled body",
                        () -> async(() -> {
                                    try {
                                        await(Promise.sleep(ofSeconds(9)));
                                    } finally {
                                        fail();
                                    }
                                })
                                .cancel()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void d3_theHandlerSeesTheContextOfEveryKindOfFailure(boolean wrapped) throws Exception {
        Resolver<String> shared = Promise.resolver();
        CompletableFuture<String> foreign = new CompletableFuture<>();
        Map<String, Runnable> ways = waysToFail(shared, foreign);
        if (wrapped) {
            propagateLegacy();
        }
        test.run(() -> ways.forEach((way, start) -> {
            legacy.set(wrapped ? way : null);
            request.runWith(way, start::run);
            legacy.remove();
        }));
        request.runWith("the settler's", () -> {
            shared.reject(boom);
            foreign.completeExceptionally(boom);
        });
        assertThat(closeFully(test.loop(), PATIENCE)).isTrue();

        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(ways.keySet().stream()
                        .map(way -> way + " " + (wrapped ? way : null))
                        .toList());
    }

    @Test
    void d3_aWrapperGivesWhatABodyHadSetWhenItFailed() throws Exception {
        propagateLegacy();
        test.run(() -> async(() -> {
            await(Promise.resolve());
            legacy.set("set inside");
            throw boom;
        }));
        closeFully(test.loop());

        assertThat(seen).containsExactly("null set inside");
    }

    @Test
    void d3_aComputationThatAnotherWorkerFinishesHasTheContextOfItsFailure() throws Exception {
        propagateLegacy();
        ForkJoinPool pool = new ForkJoinPool(2);
        CountDownLatch bothRunning = new CountDownLatch(2);
        RangeSolver<Integer> leaf = (from, to) -> {
            bothRunning.countDown();
            bothRunning.await();
            if (from == 0) {
                legacy.set("set inside");
                throw boom;
            }
            Awaitility.await().pollInSameThread().until(() -> pool.getActiveThreadCount() == 1);
            return 1;
        };
        try {
            test.run(() ->
                    request.runWith("a", () -> Promise.compute(Problem.range(0, 2, 1, leaf, Integer::sum), pool)));
            assertThat(closeFully(test.loop(), PATIENCE)).isTrue();
        } finally {
            pool.shutdown();
        }

        assertThat(seen).containsExactly("a set inside");
    }

    @Test
    void d3_oneErrorObjectThrownByTwoRequestsIsReportedForEach() throws Exception {
        RuntimeException reused = new RuntimeException();
        Runnable task = () -> {
            throw reused;
        };
        request.runWith("a", () -> test.loop().execute(task));
        request.runWith("b", () -> test.loop().execute(task));
        test.loop().execute(task);
        test.run(() -> {});

        assertThat(seen).containsExactly("a null", "b null", "null null");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void d3_aWrapperThatFailsLosesNoReport(boolean afterTheHandler) throws Exception {
        AtomicBoolean broken = new AtomicBoolean();
        propagation = AsyncLocal.propagate(task -> () -> {
            if (!broken.get() || afterTheHandler) {
                task.run();
            }
            if (broken.get()) {
                fail();
            }
        });
        request.runWith("a", () -> test.run(() -> Promise.reject(boom)));
        propagation.cancel();
        test.run(() -> broken.set(true));
        closeFully(test.loop());

        assertThat(seen).containsExactly("a null");
    }

    @Test
    void d3_aStallIsReportedInTheContextOfTheCodeThatHoldsTheLoop() {
        try (EventLoop loop = EventLoop.builder().stallThreshold(ofMillis(50)).build()) {
            for (String kind : List.of("handler", "body")) {
                CompletableFuture<Void> reported = new CompletableFuture<>();
                CompletableFuture<Void> entered = new CompletableFuture<>();
                Consumer<Throwable> handler = stall -> {
                    if (kind.equals(request.get())) {
                        reported.complete(null);
                    }
                };
                Work<Void> hold = () -> {
                    entered.complete(null);
                    return reported.get(PATIENCE.toSeconds(), SECONDS);
                };
                whileWatchdogIsHeld(loop, handler, () -> {
                    request.runWith(kind, () -> {
                        if (kind.equals("body")) {
                            async(loop, () -> hold.call());
                        } else {
                            Promise.startOn(loop, () -> Promise.resolve().map(none -> hold.call()));
                        }
                    });
                    entered.join();
                });

                assertThat(reported).succeedsWithin(PATIENCE);
            }
        }
    }

    @Test
    void l4_aFulfilledPromiseKeepsNoContext() throws Exception {
        Object[] value = {new Object()};
        WeakReference<Object> weak = new WeakReference<>(value[0]);
        List<Promise<?>> kept = test.call(() -> request.callWith(
                value[0],
                () -> List.of(
                        Promise.create(resolver -> resolver.resolve(1)),
                        after(1, 1).timeout(ofSeconds(20)),
                        Promise.resolve().then(none -> after(1, 1)),
                        Promise.blocking(() -> 1),
                        async(() -> await(after(1, 1))))));
        value[0] = null;
        Promise.allSettled(kept).join();

        Awaitility.await().until(() -> {
            System.gc();
            return weak.get() == null;
        });
        assertThat(kept).allMatch(promise -> promise.state() == Promise.State.FULFILLED);
    }
}
