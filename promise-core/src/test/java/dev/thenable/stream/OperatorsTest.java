package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Threadless
class OperatorsTest extends StreamFixture {
    /** Each time as an item, when the clock shows it. */
    private AsyncStream<Integer> at(int... times) {
        return AsyncStream.generate(out -> {
            for (int time : times) {
                await(Promise.sleep(ofMillis(time - nowMillis())));
                out.emit(time);
            }
        });
    }

    private AsyncStream<Integer> threeThenBoom() {
        return numbers(9, 1).map(n -> {
            if (n > 3) {
                throw boom;
            }
            return n;
        });
    }

    static Stream<Named<UnaryOperator<AsyncStream<Integer>>>> keepingEveryItem() {
        Map<String, UnaryOperator<AsyncStream<Integer>>> all = Map.of(
                "mapConcurrent", s -> s.mapConcurrent(8, n -> after(20, n)),
                "mapUnordered", s -> s.mapUnordered(8, n -> after(20, n)),
                "batch", s -> s.batch(2).flatMap(AsyncStream::from),
                "timed batch", s -> s.batch(9, ofMillis(50)).flatMap(AsyncStream::from),
                "debounce", s -> s.debounce(ZERO),
                "flatMap", s -> AsyncStream.from(List.of(s)).flatMap(inner -> inner),
                "merge", s -> AsyncStream.merge(s.mapConcurrent(8, n -> after(20, n)), AsyncStream.from(List.of())));
        return all.entrySet().stream().map(entry -> Named.of(entry.getKey(), entry.getValue()));
    }

    @ParameterizedTest
    @MethodSource("keepingEveryItem")
    void s1_aSourcesFailureComesAfterItsItems(UnaryOperator<AsyncStream<Integer>> operator) {
        inBody(() -> {
            assertThat(errorOf(operator.apply(threeThenBoom()).forEach(log::add)))
                    .isSameAs(boom);
            assertThat(log).containsExactly(1, 2, 3);
            assertReleased();
        });
    }

    @ParameterizedTest
    @MethodSource("keepingEveryItem")
    void s4_aTimeoutReleasesTheSourceOnceAndLeavesNoTimer(UnaryOperator<AsyncStream<Integer>> operator) {
        inBody(() -> {
            assertThat(errorOf(operator.apply(numbers(99, 3)).toList().timeout(ofMillis(10))))
                    .isInstanceOf(TimeoutException.class);
            await(Promise.sleep(ofMillis(6)));
            assertReleased();
            assertThat(test.loop().stats().timers()).isZero();
        });
    }

    @Test
    void takeWhileDropAndFold() {
        inBody(() -> {
            assertThat(await(numbers(99, 1).drop(2).takeWhile(n -> n < 6).fold("", (text, n) -> text + n)))
                    .isEqualTo("345");
            assertThat(pulls).isEqualTo(6);
            assertReleased();
        });
    }

    @Test
    void aJavaStreamIsClosedEvenIfItIsNeverRead() {
        inBody(() -> {
            AsyncStream.from(Stream.of(1).onClose(() -> log.add("unread"))).close();
            assertThat(await(AsyncStream.from(Stream.of(1, null).onClose(() -> log.add("read")))
                            .toList()))
                    .containsExactly(1, null);
            assertThat(log).containsExactly("unread", "read");
        });
    }

    @Test
    void s4_flatMapReleasesEachInnerStreamBeforeItOpensTheNext() {
        inBody(() -> {
            AsyncStream<Integer> all = AsyncStream.from(List.of(1, 2)).flatMap(n -> {
                log.add(n + " opened at " + nowMillis());
                pulls = 0;
                return numbers(n, 0);
            });
            assertThat(await(all.toList())).containsExactly(1, 1, 2);
            assertThat(log).containsExactly("1 opened at 0", "2 opened at 5");
            assertThat(closes).isEqualTo(2);
            assertThat(errorOf(AsyncStream.from(List.of(1)).flatMap(n -> null).toList()))
                    .hasMessageContaining("returned null");
        });
    }

    @Test
    void s4_mergeIsFairAndClosingAnInputClosesItAll() {
        inBody(() -> {
            AsyncStream<String> endless = AsyncStream.from(Stream.generate(() -> "a"));
            AsyncStream<Object> merged = AsyncStream.merge(endless, numbers(99, 0));
            for (int i = 0; i < 4; i++) {
                log.add(await(merged.next()).get());
            }
            assertThat(log).containsExactly("a", 1, "a", 2);
            assertThat(errorOf(endless.next())).hasMessageContaining("taken over");

            await(endless.closeAsync());
            assertThat(await(merged.next())).isEmpty();
            assertReleased();
        });
    }

    @Test
    void mapUnorderedAndAsCompletedGiveValuesAsTheyArrive() {
        inBody(() -> {
            assertThat(await(AsyncStream.from(List.of(50, 10, 20, 5))
                            .mapUnordered(2, n -> after(n, n))
                            .toList()))
                    .containsExactly(10, 20, 5, 50);

            Promise<Integer> slow = after(99, 99);
            Promise<Integer> failing = after(3, 0).then(zero -> Promise.reject(boom));
            AsyncStream<Integer> completed = AsyncStream.asCompleted(List.of(slow, failing, after(2, 2), after(1, 1)));
            await(Promise.sleep(ofMillis(10)));
            assertThat(errorOf(completed.forEach(log::add))).isSameAs(boom);
            assertThat(log).containsExactly(1, 2);
            assertThat(slow.state()).isEqualTo(Promise.State.CANCELLED);
        });
    }

    @Test
    void aBatchWaitsNoLongerThanItsLimitFromItsFirstItem() {
        inBody(() -> {
            await(at(100, 105, 111, 112, 113, 114, 200)
                    .batch(3, ofMillis(10))
                    .forEach(batch -> log.add(batch + " at " + nowMillis())));
            assertThat(log)
                    .containsExactly("[100, 105] at 110", "[111, 112, 113] at 113", "[114] at 124", "[200] at 200");
        });
    }

    @Test
    void debounceGivesTheLastOfEachBurst() {
        inBody(() -> {
            await(at(1, 8, 15, 40, 45).debounce(ofMillis(10)).forEach(n -> log.add(n + " at " + nowMillis())));
            assertThat(log).containsExactly("15 at 25", "45 at 45");
        });
    }

    @Test
    void forEachThenWaitsForEachAndGivesItsErrorAsItIs() {
        inBody(() -> {
            assertThat(errorOf(numbers(9, 0).forEachThen(n -> {
                        log.add(pulls + " at " + nowMillis());
                        return n < 3 ? after(10, n) : Promise.reject(boom);
                    })))
                    .isSameAs(boom);
            assertThat(log).containsExactly("1 at 0", "2 at 10", "3 at 20");
            assertReleased();
        });
    }

    private AsyncStream<Integer> withFinally(String name, AsyncStream<Integer> inner) {
        return AsyncStream.generate(out -> {
            try (inner) {
                for (int n : inner.awaitEach()) {
                    out.emit(n);
                }
            } finally {
                log.add(name);
            }
        });
    }

    @Test
    void s3_afterABreakAGeneratorsFinallyRunsBeforeTheCleanupAroundIt() {
        async(test.loop(), () -> {
                    try (AutoCloseable around = () -> log.add("around");
                            AsyncStream<Integer> stream = withFinally("outer", withFinally("inner", at(1, 2, 3)))
                                    .map(n -> n)) {
                        for (int n : stream.awaitEach()) {
                            if (n == 2) {
                                break;
                            }
                        }
                    }
                })
                .join();
        assertThat(log).containsExactly("inner", "outer", "around");
    }

    @Test
    void s3_thatHoldsWhileAReadIsPendingToo() {
        inBody(() -> {
            AsyncStream<Integer> stream = AsyncStream.generate(out -> {
                try {
                    out.emit(await(after(99, 1)));
                } finally {
                    log.add("finally");
                }
            });
            var pending = stream.next();
            stream.close();
            assertThat(log).containsExactly("finally");
            assertThat(await(pending)).isEmpty();
        });
    }

    @Test
    void s3_aGeneratorThatHasJustBeenAskedDoesNotRunOn() {
        inBody(() -> {
            AsyncStream<Integer> stream = AsyncStream.generate(out -> {
                try {
                    out.emit(1);
                    log.add("ran on");
                } finally {
                    log.add("finally");
                    log.add(await(after(1, "awaited")));
                }
            });
            await(stream.next());
            var pending = stream.next();
            stream.close();
            assertThat(log).containsExactly("finally");
            assertThat(await(pending)).isEmpty();
            assertThat(log).containsExactly("finally", "awaited");
        });
    }

    @Test
    void s4_anInnerStreamThatIsClosedAgainDuringItsReleaseEndsNothingElse() {
        inBody(() -> {
            AsyncStream<Integer> all = AsyncStream.from(List.of(1, 2, 3)).flatMap(n -> {
                var inner = new AtomicReference<AsyncStream<Integer>>();
                inner.set(
                        AsyncStream.from(Stream.of(n).onClose(() -> inner.get().close())));
                return inner.get();
            });
            assertThat(await(all.toList())).containsExactly(1, 2, 3);
        });
    }

    @Test
    void s3_closeAsyncWaitsForTheReleaseAndTakesItsError() {
        inBody(() -> {
            AsyncStream<Integer> stream = numbers(9, 0);
            stream.closeAsync().cancel();
            await(stream.closeAsync());
            assertReleased();

            var closeError = new IOException("close");
            AsyncStream<Object> failing = AsyncStream.pull(() -> null, () -> Promise.reject(closeError));
            assertThat(errorOf(failing.closeAsync())).isSameAs(closeError);
            await(failing.closeAsync());
        });
    }

    @Test
    void s4_aFullTaskQueueStopsNoStream() {
        EventLoop loop = test.newLoop(EventLoop.builder().maxQueuedTasks(1));
        Promise<Integer> count = Promise.startOn(
                loop,
                () -> AsyncStream.from(Collections.nCopies(5_000, 1)).fold(0, (sum, one) -> {
                    try {
                        loop.execute(() -> {});
                    } catch (RejectedExecutionException full) {
                        log.add("full");
                    }
                    return sum + one;
                }));
        assertThat(count.join()).isEqualTo(5_000);
        assertThat(log).contains("full");
    }

    static Stream<Named<UnaryOperator<AsyncStream<Integer>>>> layers() {
        return Stream.of(
                Named.of("map", s -> s.map(n -> n)),
                Named.of("take", s -> s.take(3)),
                Named.of("mapConcurrent", s -> s.mapConcurrent(1, Promise::resolve)),
                Named.of("merge", AsyncStream::merge),
                Named.of("flatMap", s -> AsyncStream.from(List.of(1)).flatMap(one -> s)));
    }

    @ParameterizedTest
    @MethodSource("layers")
    void l4_aVeryDeepStreamIsReadAndReleased(UnaryOperator<AsyncStream<Integer>> layer) {
        inBody(() -> {
            AsyncStream<Integer> stream = numbers(3, 1);
            for (int depth = 0; depth < 10_000; depth++) {
                stream = layer.apply(stream);
            }
            assertThat(await(stream.take(2).toList())).containsExactly(1, 2);
            assertReleased();
        });
    }

    @Test
    void e6_badArgumentsAreNamed() {
        AsyncStream<Integer> stream = AsyncStream.from(List.of(1));
        assertThatThrownBy(() -> stream.drop(-1)).hasMessageContaining("count is -1");
        assertThatThrownBy(() -> stream.batch(1, null)).hasMessageContaining("maxWait is null");
        assertThatThrownBy(() -> stream.mapUnordered(0, Promise::resolve)).hasMessageContaining("limit is 0");
        assertThatThrownBy(() -> AsyncStream.from(subscriber -> {}, 0)).hasMessageContaining("prefetch is 0");
        assertThatThrownBy(() -> AsyncStream.merge(Arrays.asList(stream, null))).hasMessageContaining("index 1");
        assertThat(stream.toList().join()).containsExactly(1);
    }
}
