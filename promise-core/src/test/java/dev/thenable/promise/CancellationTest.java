package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Promise.State.CANCELLED;
import static dev.thenable.promise.Promise.State.FULFILLED;
import static dev.thenable.promise.Promise.State.PENDING;
import static dev.thenable.promise.Promise.State.REJECTED;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Threadless
class CancellationTest extends CancellationFixture {
    @Test
    void c1_cancelRejectsAtOnceAndOnlyOnce() {
        inBody(() -> {
            Promise<Void> promise = sleep(100);
            assertThat(promise.cancel()).isTrue();
            assertThat(promise.state()).isEqualTo(CANCELLED);
            assertThat(promise.exceptionNow()).isInstanceOf(CancellationException.class);
            assertThat(promise.cancel()).isFalse();
            assertThat(Promise.resolve(1).cancel()).isFalse();
        });
    }

    @Test
    void c1_aHandlerThatIsQueuedAlreadyNeverRuns() {
        inBody(() -> {
            Promise.resolve(1).map(log::add).cancel();
            endless("source").catchError(log::add).cancel();
            runQueued();
            assertThat(log).containsExactly("source stopped");
        });
    }

    @Test
    void c1_consumersSeeARejectionLikeAnyOther() {
        inBody(() -> {
            Promise<Object> source = endless("source");
            Promise<Object> caught = source.catchError(error -> error);
            Promise<Object> passed = source.map(value -> value);
            source.cancel();
            assertThat(await(caught)).isSameAs(source.exceptionNow()).isSameAs(errorOf(passed));
            assertThat(passed.state()).isEqualTo(CANCELLED);
        });
    }

    @Test
    void c2_aSharedLoadStopsOnceWhenItsLastConsumerWithdraws() {
        inBody(() -> {
            Promise<Object> load = endless("load");
            Promise<Object> first = load.map(value -> value);
            Promise<Object> second = load.map(value -> value);
            first.cancel();
            assertThat(load.state()).isEqualTo(PENDING);
            second.cancel();
            assertThat(load.state()).isEqualTo(CANCELLED);
            runQueued();
            assertThat(log).containsExactly("load stopped");
        });
    }

    @Test
    void c2_theOtherConsumerStillGetsTheValue() {
        inBody(() -> {
            Promise<String> load = after(100, "value");
            Promise<String> other = load.map(value -> value);
            load.map(value -> value).cancel();
            assertThat(await(other)).isEqualTo("value");
        });
    }

    @Test
    void c2_oneCallersTimeoutDoesNotStopWhatAnotherWaitsFor() {
        inBody(() -> {
            Promise<String> load = after(100, "value");
            Promise<String> hasty = load.timeout(ofMillis(10));
            Promise<String> patient = load.timeout(ofSeconds(1));
            assertThat(errorOf(hasty)).isInstanceOf(TimeoutException.class);
            assertThat(nowMillis()).isEqualTo(10);
            assertThat(await(patient)).isEqualTo("value");
            assertThat(test.loop().stats().timers()).isZero();
        });
    }

    static Stream<Named<Function<Promise<Object>, Promise<?>>>> operators() {
        Map<String, Function<Promise<Object>, Promise<?>>> all = new LinkedHashMap<>();
        all.put("map", p -> p.map(v -> v));
        all.put("then", p -> Promise.resolve().then(v -> p));
        all.put("catchThen", p -> Promise.reject(new IOException()).catchThen(e -> p));
        all.put("settled", Promise::settled);
        all.put("andFinally", p -> p.andFinally(() -> {}));
        all.put("timeout", p -> p.timeout(ofHours(1)));
        all.put("gather", p -> Promise.gather(p, p));
        all.put("allSettled", p -> Promise.allSettled(List.of(p, sleep(99))));
        all.put("any", p -> Promise.any(p, sleep(99)));
        all.put("race", p -> Promise.race(p, sleep(99)));
        all.put("mapConcurrent", p -> Promise.mapConcurrent(List.of(1, 2, 3), 2, i -> p));
        all.put("retry", p -> Promise.retry(Retry.attempts(3).when(e -> true), () -> p));
        all.put("using", p -> Promise.using(Promise.resolve(1), r -> p, r -> Promise.resolve()));
        all.put("follow", p -> Promise.create(resolver -> resolver.follow(p)));
        all.put("startOn", p -> Promise.startOn(EventLoop.current(), () -> p));
        all.put("async", p -> async(() -> await(p)));
        all.put("scope", p -> Async.scope(scope -> scope.fork(() -> await(p))));
        return all.entrySet().stream().map(entry -> Named.of(entry.getKey(), entry.getValue()));
    }

    @ParameterizedTest
    @MethodSource("operators")
    void c2_cancellationPassesThrough(Function<Promise<Object>, Promise<?>> operator) {
        inBody(() -> {
            Promise<?> derived = operator.apply(endless("source"));
            runQueued();
            assertThat(derived.cancel()).isTrue();
            runQueued();
            assertThat(log).containsExactly("source stopped");
            assertThat(test.loop().stats().timers()).isZero();
        });
    }

    @ParameterizedTest
    @MethodSource("operators")
    void c4_cleanupWaitsForAStoppedBodyThrough(Function<Promise<Object>, Promise<?>> operator) {
        inBody(() -> {
            Promise<Object> body = async(() -> {
                try {
                    await(Promise.sleep(ofHours(1)));
                } finally {
                    await(slowly("body rolled back"));
                }
                return "unreached";
            });
            Promise<?> derived = operator.apply(body).andFinally(() -> log.add("cleanup"));
            runQueued();
            derived.cancel();
            await(sleep(20));
            assertThat(log).containsExactly("body rolled back", "cleanup");
        });
    }

    @ParameterizedTest
    @MethodSource("operators")
    void t3_cancellationFromAnotherThreadPassesThrough(Function<Promise<Object>, Promise<?>> operator) {
        inBody(() -> {
            Promise<?> derived = operator.apply(endless("source"));
            runQueued();
            assertThat(await(Promise.blocking(derived::cancel))).isTrue();
            await(sleep(1));
            assertThat(log).containsExactly("source stopped");
        });
    }

    @ParameterizedTest
    @MethodSource("operators")
    void c6_cleanupThatWaitsForNothingPrecedesTheTimeoutThrough(Function<Promise<Object>, Promise<?>> operator) {
        inBody(() -> {
            Promise<Object> inner = async(() -> {
                try {
                    return await(endless("source"));
                } finally {
                    log.add("inner");
                }
            });
            Promise<Object> outer = async(() -> {
                try {
                    return await(operator.apply(inner));
                } finally {
                    log.add("outer");
                }
            });
            await(outer.andFinally(() -> log.add("last")).timeout(ofMillis(5)).catchAccept(error -> log.add("caught")));
            assertThat(log).containsExactly("source stopped", "inner", "outer", "last", "caught");
        });
    }

    @Test
    void c2_aHandlerThatCancelsItsOwnPromiseStopsWhatItReturns() {
        inBody(() -> {
            AtomicReference<Promise<?>> self = new AtomicReference<>();
            self.set(Promise.resolve().then(nothing -> {
                self.get().cancel();
                return endless("inner");
            }));
            runQueued();
            assertThat(log).containsExactly("inner stopped");
        });
    }

    @Test
    void c2_aShieldOutlivesItsConsumersAndNeverCancelsItsSource() {
        inBody(() -> {
            Promise<String> load = after(100, "value");
            load.shield().cancel();
            Promise<String> cached = load.shield();
            cached.map(value -> value).cancel();
            assertThat(await(cached)).isEqualTo("value");
        });
    }

    @Test
    void c2_aResolverWithNothingToStopStaysPending() {
        inBody(() -> {
            Resolver<String> signal = Promise.resolver();
            signal.promise().map(value -> value).cancel();
            assertThat(signal.resolve("value")).isTrue();
        });
    }

    @Test
    void c5_aLateProducerLearnsThatNobodyTookItsValue() {
        inBody(() -> {
            Resolver<String> producer = Promise.resolver();
            producer.promise().cancel();
            producer.onCancel(() -> log.add("late hook"));
            assertThat(producer.resolve("value")).isFalse();
            runQueued();
            assertThat(log).containsExactly("late hook");
        });
    }

    @Test
    void c3_blockingInterruptiblyIsInterruptedAndCleanupWaitsForIt() {
        inBody(() -> {
            Stubborn work = new Stubborn();
            Promise<String> running = Promise.blockingInterruptibly(work);
            Promise<String> cleaned = running.andFinally(() -> log.add(work.returned));
            await(work.started.promise());
            running.cancel();
            assertThat(await(work.interrupted.promise())).as("isCancelled()").isTrue();
            assertThat(errorOf(running)).isInstanceOf(CancellationException.class);
            work.letGo.release();
            assertThat(errorOf(cleaned)).isInstanceOf(CancellationException.class);
            assertThat(log).containsExactly(true);
        });
    }

    @Test
    void c3_blockingAndComputeAreNotInterruptedAndCleanupWaitsForThem() {
        inBody(() -> {
            for (Function<Work<String>, Promise<String>> start :
                    List.<Function<Work<String>, Promise<String>>>of(Promise::blocking, Promise::compute)) {
                Stubborn work = new Stubborn();
                Promise<String> running = start.apply(work);
                Promise<String> cleaned = running.andFinally(() -> log.add(work.returned));
                await(work.started.promise());
                running.cancel();
                work.letGo.release();
                assertThat(errorOf(cleaned)).isInstanceOf(CancellationException.class);
                assertThat(work.interrupted.promise().state()).isEqualTo(Promise.State.PENDING);
            }
            assertThat(log).containsExactly(true, true);
        });
    }

    @Test
    void c3_workThatHasNotStartedNeverDoes() {
        inBody(() -> {
            List<Runnable> queue = new ArrayList<>();
            Promise.blocking(() -> log.add("ran"), queue::add).cancel();
            queue.get(0).run();
            await(sleep(1)); // the clock moves only if the work has let go of the loop
            assertThat(log).isEmpty();
        });
    }

    @Test
    void c4_cleanupRunsOnceInnermostFirstAndIsNeverCancelled() {
        inBody(() -> {
            Promise<Object> inner = endless("source").finallyThen(() -> slowly("inner"));
            Promise<Object> outer = inner.andFinally(() -> log.add("outer"));
            outer.cancel();
            Promise<Void> inCleanup =
                    Promise.resolve().finallyThen(() -> sleep(20).then(slept -> slowly("begun")));
            runQueued();
            inCleanup.cancel();
            await(sleep(50));
            assertThat(log).containsExactly("source stopped", "inner", "outer", "begun");
        });
    }

    @Test
    void c4_cleanupDoesNotWaitForASourceThatRunsOn() {
        inBody(() -> {
            Promise<String> shielded = after(100, "value").shield();
            shielded.andFinally(() -> log.add(nowMillis())).cancel();
            await(shielded);
            assertThat(log).containsExactly(0L);
        });
    }

    @Test
    void c6_aTimeoutIsOnTimeWhateverTheCleanupTakes() {
        inBody(() -> {
            assertThat(errorOf(waitThenRollBack("body").timeout(ofMillis(5)))).isInstanceOf(TimeoutException.class);
            assertThat(nowMillis()).isEqualTo(5);
            await(sleep(20));
            assertThat(log).containsExactly("body rolled back");
        });
    }

    @Test
    void c6_aSourceThatHasSettledWins() {
        inBody(() -> {
            assertThat(await(Promise.resolve(1).timeout(Duration.ZERO))).isEqualTo(1);
            assertThat(await(after(10, 2).timeout(ofMillis(10)))).isEqualTo(2);
        });
    }

    @Test
    void c6_aLockFreedInFinallyIsFreeWhenTheCallersCatchRuns() {
        inBody(() -> {
            Semaphore lock = new Semaphore(1);
            Promise<Integer> holder = async(() -> {
                lock.acquire();
                try {
                    return await(after(100, -1));
                } finally {
                    lock.release();
                }
            });
            assertThat(await(holder.timeout(ofMillis(5)).catchError(error -> lock.availablePermits())))
                    .isEqualTo(1);
        });
    }

    @Test
    void c7_theLosersRunOnAndCountAsHandled() {
        inBody(() -> {
            Promise<String> slow = after(20, "slow");
            Promise<String> failing = failAfter(30, boom);
            assertThat(await(Promise.race(after(10, "fast"), slow, failing))).isEqualTo("fast");
            await(sleep(50));
            assertThat(slow.state()).isEqualTo(FULFILLED);
            assertThat(failing.state()).isEqualTo(REJECTED);
        });
    }

    @Test
    void c7_mapConcurrentStartsNoMoreAndWithdrawsAfterAFailure() {
        inBody(() -> {
            Promise<?> all =
                    Promise.mapConcurrent(List.of(1, 2, 3), 2, i -> i == 2 ? failAfter(5, boom) : endless("item " + i));
            assertThat(errorOf(all)).isSameAs(boom);
            runQueued();
            assertThat(log).containsExactly("item 1 stopped");
        });
    }

    @Test
    void e3_anUncaughtTimeoutIsReportedAndACancellationIsNot() throws Exception {
        inBody(() -> {
            endless("timed out").timeout(ofMillis(5));
            Promise<Object> cancelled = endless("cancelled");
            cancelled.map(value -> value);
            cancelled.cancel();
            await(sleep(10));
        });
        test.loop().close();
        assertThat(test.takeReports())
                .singleElement()
                .satisfies(report -> assertThat(report)
                        .isInstanceOf(UnhandledRejectionException.class)
                        .hasCauseInstanceOf(TimeoutException.class));
    }

    @Test
    void e3_aLatecomerToAnUnwantedPromiseIsToldAboutShield() throws Exception {
        test.run(() -> {
            Promise<Object> cached = endless("load");
            cached.map(value -> value).cancel();
            cached.map(value -> value);
        });
        test.loop().close();
        assertThat(test.takeReport().getCause()).hasMessageContaining("shield()");
    }

    @Test
    void e3_aConsumerThatWithdrewBeforeDeliveryDoesNotCount() throws Exception {
        test.run(() -> Promise.reject(boom).catchError(log::add).cancel());
        test.loop().close();
        assertThat(test.takeReport().getCause()).isSameAs(boom);
    }

    @Test
    void e4_whatAHookOrACancelledCleanupThrowsIsReported() throws Exception {
        test.run(() -> Promise.create(resolver -> resolver.onCancel(this::throwBoom))
                .andFinally(this::throwBoom)
                .cancel());
        assertThat(test.takeReports()).containsExactly(boom, boom);
    }

    @Test
    void c2_t4_whenMostConsumersWithdrawTheRestRunInOrder() {
        inBody(() -> {
            Resolver<Integer> source = Promise.resolver();
            source.onCancel(() -> log.add("stopped"));
            List<Promise<Void>> consumers = IntStream.range(0, 100)
                    .mapToObj(i -> source.promise().thenAccept(value -> log.add(i)))
                    .toList();
            IntStream.range(0, 100)
                    .map(i -> i * 37 % 100)
                    .filter(i -> i % 20 != 7)
                    .forEach(i -> consumers.get(i).cancel());

            source.resolve(0);
            runQueued();
            assertThat(log).containsExactly(7, 27, 47, 67, 87);
        });
    }

    @Test
    void c4_cleanupWaitsForWorkThatAHandlerReturnedAfterTheCancel() {
        inBody(() -> {
            AtomicReference<Promise<?>> last = new AtomicReference<>();
            last.set(sleep(1).then(slept -> {
                        last.get().cancel();
                        return waitThenRollBack("work");
                    })
                    .andFinally(() -> log.add("cleanup")));
            await(sleep(50));
            assertThat(log).containsExactly("work rolled back", "cleanup");
        });
    }

    @Test
    void c4_cleanupWaitsForAHookOnAnotherLoop() throws Exception {
        EventLoop other = test.newLoop(EventLoop.builder());
        Resolver<String> source = Promise.resolver();
        Semaphore hookMayEnd = new Semaphore(0);
        Async.async(other, () -> source.onCancel(hookMayEnd::acquire)).join();
        Resolver<Boolean> cleanedUp = Promise.resolver();
        try {
            test.run(() ->
                    source.promise().andFinally(() -> cleanedUp.resolve(true)).cancel());
            assertThat(cleanedUp.promise().state()).isEqualTo(Promise.State.PENDING);
        } finally {
            hookMayEnd.release();
        }
        assertThat(cleanedUp.promise().join()).isTrue();
    }

    @Test
    void e4_aHandlerThatThrowsAfterItsPromiseWasCancelledIsReported() throws Exception {
        test.run(() -> {
            AtomicReference<Promise<?>> step = new AtomicReference<>();
            step.set(Promise.resolve(1).map(value -> {
                step.get().cancel();
                throw boom;
            }));
        });
        assertThat(test.takeReports()).containsExactly(boom);
    }

    @Test
    void c4_cleanupAfterAFailedMapConcurrentWaitsForTheItemsItStopped() {
        inBody(() -> {
            Promise<?> all = Promise.mapConcurrent(
                            List.of(1, 2), 2, item -> item == 1 ? failAfter(1, boom) : waitThenRollBack("item"))
                    .andFinally(() -> log.add("cleanup"));
            assertThat(errorOf(all)).isSameAs(boom);
            assertThat(log).containsExactly("item rolled back", "cleanup");
        });
    }
}
