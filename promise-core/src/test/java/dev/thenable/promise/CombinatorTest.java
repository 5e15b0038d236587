package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vavr.Tuple;
import io.vavr.control.Try;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CombinatorTest extends PromiseFixture {
    private final IOException later = new IOException("later");

    @Test
    void gatherKeepsInputOrderAndNullsAndTakesAsLongAsTheSlowest() {
        inBody(() -> {
            long start = nowMillis();
            List<Promise<String>> inputs = List.of(after(30, "a"), after(10, null), Promise.resolve("c"));
            assertThat(await(Promise.gather(inputs))).containsExactly("a", null, "c");
            assertThat(nowMillis() - start).isEqualTo(30);
        });
    }

    @Test
    @SuppressWarnings("StreamToIterable") // One pass must be enough.
    void gatherTakesAnyIterableAndTheSamePromiseTwice() {
        inBody(() -> {
            Promise<Integer> one = after(1, 1);
            Iterable<Promise<Integer>> once = Stream.generate(() -> one).limit(100)::iterator;
            assertThat(await(Promise.gather(once))).hasSize(100).containsOnly(1);
        });
    }

    @Test
    void gatherMakesTuplesOfUpToFive() {
        inBody(() -> {
            Promise<String> a = after(4, "a");
            Promise<Integer> b = after(3, 2);
            Promise<Boolean> c = after(2, true);
            Promise<Void> d = Promise.resolve();
            Promise<Long> e = after(1, 5L);
            assertThat(await(Promise.gather(a, b))).isEqualTo(Tuple.of("a", 2));
            assertThat(await(Promise.gather(a, b, c))).isEqualTo(Tuple.of("a", 2, true));
            assertThat(await(Promise.gather(a, b, c, d))).isEqualTo(Tuple.of("a", 2, true, null));
            assertThat(await(Promise.gather(a, b, c, d, e))).isEqualTo(Tuple.of("a", 2, true, null, 5L));
            assertThat(errorOf(Promise.gather(a, Promise.reject(boom)))).isSameAs(boom);
        });
    }

    @Test
    void c7_theLosersOfADecidedCombinatorRunOn() {
        inBody(() -> {
            Promise<String> slow = after(30, "slow");
            assertThat(errorOf(Promise.gather(List.of(slow, failAfter(20, later), failAfter(10, boom)))))
                    .isSameAs(boom);
            assertThat(await(Promise.race(slow, failAfter(5, later), after(1, "fast"))))
                    .isEqualTo("fast");
            assertThat(await(Promise.any(slow, failAfter(5, later), after(1, "fast"))))
                    .isEqualTo("fast");
            assertThat(slow.state()).isEqualTo(Promise.State.PENDING);
            assertThat(await(slow)).isEqualTo("slow");
        });
        test.loop().close();
        assertThat(test.takeReports())
                .as("only a gather's are reported")
                .extracting(Throwable::getCause)
                .containsExactly(later);
    }

    @Test
    void gatherOfAMapKeepsItsKeysAndTheirOrder() {
        inBody(() -> {
            Map<String, Promise<Integer>> sizes = new LinkedHashMap<>();
            sizes.put("slow", after(20, 1));
            sizes.put(null, Promise.resolve(null));
            sizes.put("fast", after(1, 3));
            Promise<Map<String, Integer>> all = Promise.gather(sizes);
            sizes.clear();

            assertThat(await(all)).isUnmodifiable().hasToString("{slow=1, null=null, fast=3}");
            assertThat(await(Promise.gather(sizes))).isEmpty();
            assertThat(errorOf(Promise.gather(Map.of("bad", failAfter(1, boom)))))
                    .isSameAs(boom);
            sizes.put("missing", null);
            assertThatThrownBy(() -> Promise.gather(sizes)).hasMessageContaining("key missing is null");
        });
    }

    @Test
    void nothingToWaitForGivesAnEmptyList() {
        List<Promise<String>> none = List.of();
        assertThat(Promise.gather(none).join()).isEmpty();
        assertThat(Promise.allSettled(none).join()).isEmpty();
        assertThat(Promise.mapConcurrent(none, 1, promise -> promise).join()).isEmpty();
    }

    @Test
    void allSettledGivesEveryOutcomeInInputOrder() {
        inBody(() -> {
            List<Promise<String>> inputs = List.of(after(20, "a"), failAfter(10, boom), after(5, null));
            assertThat(await(Promise.allSettled(inputs)))
                    .containsExactly(Try.success("a"), Try.failure(boom), Try.success(null));
        });
    }

    @Test
    void anySkipsErrorsAndListsThemInInputOrderIfAllFail() {
        inBody(() -> {
            assertThat(await(Promise.any(failAfter(1, boom), after(9, "b"), after(5, "c"))))
                    .isEqualTo("c");
            assertThat(errorOf(Promise.any(List.of(failAfter(9, later), failAfter(1, boom)))))
                    .isInstanceOfSatisfying(
                            AggregateException.class,
                            all -> assertThat(all.errors()).containsExactly(later, boom));
        });
    }

    @Test
    void raceTakesTheFirstOutcomeAndOnATieTheFirstInput() {
        inBody(() -> {
            assertThat(errorOf(Promise.race(after(1, "a").then(a -> after(1, a)), failAfter(1, boom))))
                    .isSameAs(boom);
            assertThat(await(Promise.race(List.of(Promise.resolve("a"), Promise.resolve("b")))))
                    .isEqualTo("a");
            await(Promise.sleep(ofMillis(5)));
        });
    }

    @Test
    void mapConcurrentRefillsEachFreeSlotAndKeepsInputOrder() {
        inBody(() -> {
            long start = nowMillis();
            Promise<List<Integer>> all = Promise.mapConcurrent(List.of(50, 10, 20, 30, 5), 2, millis -> {
                log.add(nowMillis() - start);
                return after(millis, -millis);
            });
            assertThat(await(all)).containsExactly(-50, -10, -20, -30, -5);
            assertThat(log).containsExactly(0L, 0L, 10L, 30L, 50L);
        });
    }

    @Test
    void mapConcurrentNeedsNoRoomForSlotsItNeverUses() {
        assertThat(Promise.mapConcurrent(List.of(1, 2), Integer.MAX_VALUE, n -> Promise.resolve(n))
                        .join())
                .containsExactly(1, 2);
    }

    @ParameterizedTest(name = "by throwing: {0}")
    @ValueSource(booleans = {true, false})
    void c7_mapConcurrentStartsNoMoreAfterAFailure(boolean throwing) {
        inBody(() -> {
            Promise<List<Integer>> all = Promise.mapConcurrent(List.of(1, 2, 3, 4, 5), 2, n -> {
                log.add(n);
                return n != 3 ? after(10 * n, n) : throwing ? throwBoom() : failAfter(1, boom);
            });
            assertThat(errorOf(all)).isSameAs(boom);
            await(Promise.sleep(ofMillis(100)));
            assertThat(log).containsExactly(1, 2, 3);
        });
    }

    @Test
    @SuppressWarnings("StreamToIterable") // One pass must be enough.
    void e1_anIteratorThatThrowsMidwayRejectsMapConcurrent() {
        inBody(() -> {
            Iterable<Integer> broken = Stream.of(2, 1, 0).map(n -> 2 / n)::iterator;
            assertThat(errorOf(Promise.mapConcurrent(broken, 1, n -> after(1, n))))
                    .isInstanceOf(ArithmeticException.class);
        });
    }

    @Test
    void theErrorOfAnySaysHowManyFailedAndShowsTheFirstTen() {
        inBody(() -> {
            List<IOException> errors =
                    Stream.generate(IOException::new).limit(12).toList();
            Throwable error =
                    errorOf(Promise.any(errors.stream().map(Promise::reject).toList()));
            assertThat(error).hasMessageContaining("All 12");
            assertThat(error.getSuppressed()).containsExactlyElementsOf(errors.subList(0, 10));
            assertThat(errorOf(Promise.any(List.of()))).hasMessageContaining("no promises");
        });
    }
}
