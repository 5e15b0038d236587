package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.testing.ChildJvm;
import io.vavr.control.Option;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamTest extends StreamFixture {
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void operatorsComposeAndPullNoMoreThanTheyNeed(int delay) {
        inBody(() -> {
            var stream = numbers(100, delay)
                    .filter(n -> n % 2 == 0)
                    .map(n -> n * 10)
                    .take(5)
                    .batch(2);
            await(Promise.sleep(ofMillis(1)));
            assertThat(pulls).isZero();
            assertThat(await(stream.toList())).containsExactly(List.of(20, 40), List.of(60, 80), List.of(100));
            assertThat(pulls).isEqualTo(10);
            assertReleased();
        });
    }

    @Test
    void theEndRepeatsWithoutAskingTheSource() {
        inBody(() -> {
            var stream = numbers(1, 0).batch(Integer.MAX_VALUE);
            assertThat(await(stream.next()).get()).containsExactly(1);
            assertThat(await(stream.next())).isEmpty();
            assertReleased();
            stream.close();
            assertThat(await(stream.next())).isEmpty();
            assertThat(pulls).isEqualTo(2);
            assertReleased();
        });
    }

    @Test
    void nullsAreItems() {
        inBody(() -> {
            List<String> items = Arrays.asList(null, "a", null);
            assertThat(await(AsyncStream.from(items).next())).isEqualTo(Option.some(null));
            assertThat(AsyncStream.from(items).awaitEach().iterator())
                    .toIterable()
                    .containsExactlyElementsOf(items);
            var stream = AsyncStream.<String>generate(out -> {
                for (String item : items) {
                    out.emit(item);
                }
            });
            assertThat(await(stream.map(s -> s)
                            .mapConcurrent(2, Promise::resolve)
                            .batch(5)
                            .toList()))
                    .containsExactly(items);
        });
    }

    @Test
    void takeReleasesWithItsLastItemAndTakeZeroPullsNothing() {
        inBody(() -> {
            assertThat(await(numbers(9, 0).take(0).toList())).isEmpty();
            assertThat(pulls).isZero();
            assertReleased();
            var one = numbers(9, 0).take(1);
            await(one.next());
            assertThat(closes).isEqualTo(2);
            await(one.next());
            assertThat(closes).isEqualTo(2);
        });
    }

    @Test
    void aSecondReadIsRefusedAndHarmsNothing() {
        inBody(() -> {
            var stream = numbers(2, 10);
            var first = stream.next();
            assertThat(errorOf(stream.next()))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("one consumer");
            assertThat(errorOf(stream.toList())).hasMessageContaining("one consumer");
            assertThat(await(first)).containsExactly(1);
            var mapped = stream.map(n -> -n);
            assertThat(errorOf(stream.next())).hasMessageContaining("taken over");
            assertThat(await(mapped.toList())).containsExactly(-2);
        });
    }

    @Test
    void c2_aTimeoutOnNextClosesTheStreamUnlessShielded() {
        inBody(() -> {
            var stream = numbers(9, 100);
            var kept = stream.next().shield();
            assertThat(errorOf(kept.timeout(ofMillis(1)))).isInstanceOf(TimeoutException.class);
            assertThat(await(kept)).containsExactly(1);
            assertThat(errorOf(stream.next().timeout(ofMillis(1)))).isInstanceOf(TimeoutException.class);
            assertThat(errorOf(stream.next())).hasMessageContaining("shield()");
            await(Promise.sleep(ofMillis(10)));
            assertReleased();
            assertThat(test.loop().stats().timers()).isZero();
            assertThat(errorOf(stream.next())).hasMessageContaining("shield()");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void c4_cleanupAfterACancelledForEachWaitsForTheRelease(boolean begun) {
        inBody(() -> {
            Resolver<Boolean> seen = Promise.resolver();
            var reading = numbers(9, 100).forEach(log::add).andFinally(() -> seen.resolve(closeFinished));
            if (begun) {
                await(Promise.sleep(ofMillis(150)));
            }
            reading.cancel();
            assertThat(await(seen.promise())).isTrue();
            assertThat(log).hasSize(begun ? 1 : 0);
            assertReleased();
        });
    }

    @Test
    void c4_closeIsCalledOnlyAfterThePendingPullHasEnded() {
        inBody(() -> {
            var stream = AsyncStream.<Integer>pull(
                    () -> after(100, Option.some(1))
                            .finallyThen(() -> after(20, "pull ended").tap(log::add)),
                    () -> Promise.resolve(log.add("closed")));
            var pending = stream.next();
            stream.close();
            assertThat(await(pending)).isEmpty();
            assertThat(log).containsExactly("pull ended", "closed");
            assertThat(nowMillis()).isEqualTo(20);
        });
    }

    @Test
    void s5_closingTheSourceFromTheActionCancelsForEach() {
        inBody(() -> {
            var source = numbers(9, 0);
            Promise<?> read = source.map(n -> -n).forEach(n -> {
                log.add(n);
                source.close();
            });
            assertThat(errorOf(read)).isInstanceOf(CancellationException.class);
            assertThat(log).containsExactly(-1);
            assertReleased();
        });
    }

    @Test
    void e1_aFailureArrivesAsItIsAfterTheReleaseAndRepeats() {
        inBody(() -> {
            var stream = AsyncStream.<Integer>pull(() -> Promise.reject(boom), this::slowClose);
            assertThat(errorOf(stream.toList())).isSameAs(boom);
            assertReleased();
            assertThat(errorOf(stream.next())).isSameAs(boom);
            var fatal = new StackOverflowError();
            assertThat(errorOf(numbers(9, 0).forEach(n -> {
                        throw fatal;
                    })))
                    .isSameAs(fatal);
            assertThat(closes).isEqualTo(2);
        });
    }

    @Test
    void e4_anErrorOfCloseIsDeliveredSuppressedOrReported() throws Exception {
        var closeError = new IOException("close");
        Supplier<AsyncStream<Integer>> stream = () -> AsyncStream.pull(() -> Promise.resolve(Option.some(1)), () -> {
            throw closeError;
        });
        inBody(() -> {
            assertThat(errorOf(stream.get().take(1).toList())).isSameAs(closeError);
            assertThat(errorOf(stream.get().forEach(n -> {
                        throw boom;
                    })))
                    .isSameAs(boom)
                    .hasSuppressedException(closeError);
            stream.get().close();
        });
        assertThat(test.takeReport()).isSameAs(closeError);
    }

    @Test
    void e6_badArgumentsAndNullReturnsAreNamed() {
        inBody(() -> {
            var stream = AsyncStream.from(List.of(1));
            assertThatThrownBy(() -> stream.take(-1)).hasMessageContaining("count is -1");
            assertThatThrownBy(() -> stream.batch(0)).hasMessageContaining("size is 0");
            assertThatThrownBy(() -> stream.mapConcurrent(0, Promise::resolve)).hasMessageContaining("limit is 0");
            assertThatThrownBy(() -> stream.map(null)).hasMessageContaining("fn is null");
            assertThat(errorOf(stream.mapConcurrent(1, n -> null).toList())).hasMessageContaining("returned null");
            assertThat(errorOf(AsyncStream.pull(() -> null, Promise::resolve).next()))
                    .hasMessageContaining("returned null");
            assertThat(errorOf(AsyncStream.pull(() -> Promise.resolve(null), Promise::resolve)
                            .next()))
                    .hasMessageContaining("Option.none()");
        });
    }

    @Test
    void t2_theActionNeverRunsInsideForEach() {
        inBody(() -> {
            var reading = numbers(1, 0).forEach(log::add);
            assertThat(log).isEmpty();
            await(reading);
            assertThat(log).containsExactly(1);
        });
    }

    @Test
    void o3_anEndlessReadyStreamLetsTasksRun() {
        inBody(() -> {
            var stream = numbers(Integer.MAX_VALUE, 0).filter(n -> false);
            var reading = stream.next();
            test.loop().execute(stream::close);
            assertThat(await(reading)).isEmpty();
            assertThat(pulls).isLessThan(100_000);
        });
    }

    @Test
    void breakingOutOfAwaitEachReleasesTheSource() {
        inBody(() -> {
            var stream = numbers(9, 1);
            try (stream) {
                for (int n : stream.awaitEach()) {
                    if (n == 2) {
                        break;
                    }
                }
            }
            assertThat(closes).isOne();
            assertThat(pulls).isEqualTo(2);
            await(stream.next());
            assertReleased();
        });
    }

    @Test
    void a2_awaitEachInAPlainHandlerThrowsAndReleases() {
        inBody(() -> {
            var stream = numbers(9, 0);
            assertThat(errorOf(Promise.resolve()
                            .map(v -> stream.awaitEach().iterator().hasNext())))
                    .isInstanceOf(IllegalStateException.class);
            await(stream.next());
            assertReleased();
        });
    }

    @Test
    void l1_closingTheLoopReleasesAStreamThatABodyIsReading() throws Exception {
        EventLoop loop = test.newLoop(EventLoop.builder());
        var reading = async(loop, () -> await(numbers(9, 3_600_000).toList()));
        eventually().until(() -> loop.stats().timers() == 1);
        loop.close();
        assertThat(reading.state()).isEqualTo(Promise.State.CANCELLED);
        assertReleased();
    }

    @Test
    void aStreamOutlivesTheLoopOfItsLastRead() {
        var closed = new CompletableFuture<Boolean>();
        var stream =
                AsyncStream.pull(() -> Promise.resolve(Option.some(1)), () -> Promise.resolve(closed.complete(true)));
        inBody(() -> await(stream.next()));
        test.loop().close();
        stream.close();
        assertThat(closed).succeedsWithin(ofSeconds(20));
    }

    @Test
    void t3_closeAndCancelFromAnotherThreadReleaseOnce() {
        for (int round = 0; round < 1_000; round++) {
            var calls = new AtomicInteger();
            var released = Promise.<Integer>resolver();
            var stream = AsyncStream.pull(
                    () -> Promise.resolve().map(v -> Option.some(1)),
                    () -> Promise.resolve(released.resolve(calls.incrementAndGet())));
            var reading = round % 2 == 0 ? stream.next() : stream.forEach(n -> {});
            if (round % 3 == 0) {
                reading.cancel();
            }
            stream.close();
            reading.settled().join();
            released.promise().join();
            stream.next().settled().join();
            assertThat(calls).hasValue(1);
        }
    }

    @Test
    @Tag("large")
    void l4_millionsOfItemsFitASmallHeapAndStack() throws Exception {
        assertThat(ChildJvm.run(LongRun.class, List.of("-Xmx16m", "-Xss256k", "-XX:+UseSerialGC"), ofSeconds(50)))
                .contains("1000000 items");
    }

    static final class LongRun {
        public static void main(String[] args) throws Exception {
            long[] seen = {0};
            // Each item is waited for twice: at the source, and in mapConcurrent.
            Async.run(() -> await(AsyncStream.pull(() -> Promise.resolve().map(v -> Option.some(1)), Promise::resolve)
                    .take(1_000_000)
                    .mapConcurrent(4, Promise::resolve)
                    .forEach(n -> seen[0] += n)));
            System.out.println(seen[0] + " items");
        }
    }
}
