package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.Named.named;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class UnhandledRejectionTest extends PromiseFixture {
    private List<Throwable> causesReportedByClose() {
        test.loop().close();
        List<Throwable> reports = test.takeReports();
        assertThat(reports).allMatch(UnhandledRejectionException.class::isInstance);
        return reports.stream().map(Throwable::getCause).toList();
    }

    private void assertNotReportedIfHandledWithinASecondOf(long start) {
        boolean inTime = System.nanoTime() - start < Duration.ofSeconds(1).toNanos();
        List<Throwable> reported = causesReportedByClose();

        assumeTrue(inTime || reported.isEmpty(), "the machine paused for a second, after which E3 asks for a report");
        assertThat(reported).isEmpty();
    }

    @Test
    void e3_aRejectionIsReportedOnceAfterOneRealSecondWhichIsNoTimer() throws Exception {
        long virtualStart = nowMillis();
        long realStart = System.nanoTime();
        test.run(() -> Promise.reject(boom));
        assertThat(test.loop().stats().timers()).isZero();

        assertThat(test.takeReport())
                .isInstanceOf(UnhandledRejectionException.class)
                .cause()
                .isSameAs(boom);
        assertThat(Duration.ofNanos(System.nanoTime() - realStart)).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
        assertThat(nowMillis()).isEqualTo(virtualStart);
        assertThat(causesReportedByClose()).isEmpty();
    }

    @Test
    void e3_onlyTheOpenEndOfAChainIsReported() throws Exception {
        test.run(() -> {
            Promise<Object> source = Promise.reject(boom);
            source.map(value -> value).tapError(log::add).andFinally(() -> {});
        });
        assertThat(causesReportedByClose()).containsExactly(boom);
    }

    @Test
    void e3_aRejectionIsReportedToTheLoopItWasMadeOnOrFor() throws Exception {
        test.call(Promise::resolver).reject(boom);
        async(test.loop(), () -> await(Promise.reject(new IOException("body"))));
        Promise.startOn(test.loop(), () -> Promise.reject(new IOException("task")));
        assertThat(causesReportedByClose())
                .extracting(Throwable::getMessage)
                .containsExactlyInAnyOrder("boom", "body", "task");
    }

    @Test
    void e3_lookingAtTheErrorDoesNotHandleIt() throws Exception {
        assertThat(test.call(() -> Promise.reject(boom).state())).isEqualTo(Promise.State.REJECTED);
        assertThat(causesReportedByClose()).containsExactly(boom);
    }

    @Test
    void e3_aFailureAwaitedAfterSlowerWorkIsNotReported() {
        long start = System.nanoTime();
        inBody(() -> {
            Promise<String> slow = after(60_000, "a");
            Promise<String> failing = failAfter(1, boom);
            await(slow);
            assertThat(errorOf(failing)).isSameAs(boom);
        });

        assertNotReportedIfHandledWithinASecondOf(start);
    }

    @Test
    void e3_aCatchAddedAMomentLaterByAPlainThreadIsInTime() throws Exception {
        long start = System.nanoTime();
        Promise<String> failed = test.call(() -> Promise.reject(boom));
        test.run(() -> {});
        assertThat(failed.catchError(Throwable::getMessage).join()).isEqualTo("boom");
        assertNotReportedIfHandledWithinASecondOf(start);
    }

    @Test
    void e3_aCancellationIsNotReported() throws Exception {
        test.run(() -> Promise.reject(new CancellationException()));
        assertThat(causesReportedByClose()).isEmpty();
    }

    @Test
    void e3_amongManyHandledRejectionsEveryUnhandledOneIsReported() throws Exception {
        List<IOException> errors = Stream.generate(IOException::new).limit(200).toList();
        test.run(() -> errors.forEach(error -> {
            Promise.reject(boom).catchAccept(log::add);
            Promise.reject(error);
        }));
        assertThat(causesReportedByClose()).isEqualTo(errors);
    }

    @Test
    void e3_aRejectionAfterItsLoopHasClosedIsStillReportedToThatLoop() throws Exception {
        Resolver<String> resolver = test.call(Promise::resolver);
        test.loop().close();
        resolver.reject(boom);
        assertThat(test.takeReport()).cause().isSameAs(boom);
    }

    @Test
    void e3_aRejectionOnAnotherThreadWakesASleepingLoopToReportIt() throws Exception {
        Resolver<String> resolver = test.call(Promise::resolver);
        Thread loopThread = test.call(Thread::currentThread);
        eventually().until(() -> loopThread.getState() != Thread.State.RUNNABLE);
        resolver.reject(boom);
        assertThat(test.takeReport()).cause().isSameAs(boom);
    }

    static Stream<Named<Function<Promise<String>, Runnable>>> consumersAndTheirCancels() {
        return Stream.of(
                named("map", source -> source.map(value -> value)::cancel),
                named("shield", source -> source.shield()::cancel),
                named("andFinally", source -> source.andFinally(() -> {})::cancel),
                named("gather", source -> Promise.gather(List.of(source))::cancel),
                named("CompletableFuture", source -> cancelling(source.toCompletableFuture())),
                named("Vavr's Future", source -> source.toVavrFuture()::cancel));
    }

    private static Runnable cancelling(Future<?> future) {
        return () -> future.cancel(true);
    }

    @ParameterizedTest
    @MethodSource("consumersAndTheirCancels")
    void e3_aConsumerCancelledWithTheErrorInTransitDoesNotCount(Function<Promise<String>, Runnable> consume)
            throws Exception {
        IOException seenByAnother = new IOException();
        IOException seenByNeither = new IOException();
        test.run(() -> {
            rejectThenCancel(boom, source -> List.of(consume.apply(source)));
            rejectThenCancel(seenByNeither, source -> List.of(consume.apply(source), consume.apply(source)));
            rejectThenCancel(seenByAnother, source -> {
                source.catchAccept(log::add);
                return List.of(consume.apply(source));
            });
        });
        assertThat(causesReportedByClose()).containsExactlyInAnyOrder(boom, seenByNeither);
        assertThat(log).containsExactly(seenByAnother);
    }

    private static void rejectThenCancel(Throwable error, Function<Promise<String>, List<Runnable>> attach) {
        Resolver<String> source = Promise.resolver();
        List<Runnable> cancels = attach.apply(source.promise());
        source.reject(error);
        cancels.forEach(Runnable::run);
    }

    @Test
    void e3_anErrorInTransitToACombinatorThatIsDecidedMeanwhileCountsAsHandled() throws Exception {
        test.run(() -> Promise.race(List.of(Promise.resolve(1), Promise.reject(boom))));
        assertThat(causesReportedByClose()).isEmpty();
    }

    @Test
    void e3_anErrorThatReachedAForeignFutureIsHandled() throws Exception {
        test.run(() -> rejectThenCancel(boom, source -> {
            log.add(source.toCompletableFuture());
            return List.of();
        }));
        test.run(() -> rejectThenCancel(boom, source -> {
            log.add(source.toVavrFuture());
            return List.of();
        }));
        assertThat(causesReportedByClose()).isEmpty();
    }

    @Test
    void c7_e3_aMapConcurrentThatFailsWithASecondErrorInTransitDoesNotCount() throws Exception {
        Resolver<String> first = test.call(Promise::resolver);
        Resolver<String> second = test.call(Promise::resolver);
        var earlier = new IllegalStateException("earlier");
        // The first is there twice, and its error, which is delivered, must not be reported too.
        Promise<Throwable> error =
                test.call(() -> Promise.mapConcurrent(List.of(first, first, second), 3, Resolver::promise)
                        .<Throwable>map(values -> null)
                        .catchError(caught -> caught));
        test.run(() -> {
            first.reject(earlier);
            second.reject(boom);
        });
        assertThat(error.join()).isSameAs(earlier);
        assertThat(causesReportedByClose()).containsExactly(boom);
    }

    @Test
    void e3_aMapConcurrentCancelledWithAnErrorInTransitDoesNotCount() throws Exception {
        Resolver<String> item = test.call(Promise::resolver);
        Promise<?> all = test.call(() -> Promise.mapConcurrent(List.of(1), 1, one -> item.promise()));
        test.run(() -> {
            item.reject(boom);
            all.cancel();
        });
        assertThat(causesReportedByClose()).containsExactly(boom);
    }

    @Test
    void e3_anErrorThatOneBranchHasCaughtIsNotReportedForAnother() throws Exception {
        inBody(() -> {
            Promise<Object> shared = failAfter(1, boom);
            shared.map(value -> value);
            async(() -> await(shared));
            assertThat(errorOf(shared.finallyThen(() -> Promise.sleep(Duration.ofMillis(5)))))
                    .isSameAs(boom);
            assertThat(errorOf(Promise.mapConcurrent(List.of(1, 2, 3), 3, item -> shared.map(value -> item))))
                    .isSameAs(boom);
        });
        assertThat(causesReportedByClose()).isEmpty();
    }

    @Test
    void e3_oneFailureIsReportedOnceHoweverItIsPassedOnOrRethrown() throws Exception {
        test.run(() -> {
            Promise<Object> shared = Promise.reject(boom);
            shared.named("a");
            shared.catchError(error -> throwBoom()).named("b");
            async(() -> await(shared)).named("c");
            Promise.race(shared, shared).named("d");
            Promise.retry(Retry.attempts(3), () -> shared).named("e");
        });
        assertThat(causesReportedByClose()).containsExactly(boom);
    }

    @Test
    void e3_oneErrorThatAProducerGivesToManyPromisesIsReportedOnce() throws Exception {
        test.run(
                () -> IntStream.range(0, 100).forEach(call -> Promise.resolver().reject(boom)));
        assertThat(causesReportedByClose()).containsExactly(boom);
    }

    @Test
    void c7_theLaterErrorsOfAGatherAreReportedTogether() throws Exception {
        inBody(() -> {
            List<Promise<Object>> shards = IntStream.range(0, 1000)
                    .mapToObj(i -> i % 2 == 0
                            ? Promise.reject(new IOException("shard " + i))
                            : failAfter(1, new IOException("shard " + i)))
                    .toList();
            shards.get(1).catchAccept(log::add);
            assertThat(errorOf(Promise.gather(shards))).hasMessage("shard 0");
            await(Promise.sleep(Duration.ofMillis(5)));
        });
        test.loop().close();
        assertThat(test.takeReports()).singleElement().satisfies(report -> {
            assertThat(report).hasMessageContaining("997 more").hasRootCauseMessage("shard 2");
            assertThat(report.getSuppressed()).hasSize(4);
        });
    }

    @Test
    void e3_aFailedCloseIsReportedThoughTheErrorThatCarriesItWasReceivedEarlier() throws Exception {
        var other = new IOException("other");
        inBody(() -> {
            Promise<Object> first = Promise.reject(boom);
            Promise<Object> second = Promise.reject(other);
            await(Promise.allSettled(List.of(first, second)));
            Promise.using(Promise.resolve(1), one -> first, one -> Promise.reject(new IOException("release")));
            async(() -> {
                try (AutoCloseable resource = () -> {
                    throw new IOException("close");
                }) {
                    await(second);
                }
            });
        });
        assertThat(causesReportedByClose())
                .extracting(error -> error.getSuppressed()[0].getMessage())
                .containsExactlyInAnyOrder("release", "close");
    }
}
