package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest extends PromiseFixture {
    private static final int MILLION = 1_000_000;
    private static final long SUM_BELOW_MILLION = 499_999_500_000L;

    @ParameterizedTest(name = "rejected: {0}")
    @ValueSource(booleans = {true, false})
    void l4_anOutcomeCrossesAMillionSteps(boolean rejected) {
        inBody(() -> {
            Resolver<Integer> source = Promise.resolver();
            Promise<Integer> last = source.promise();
            for (int i = 0; i < MILLION; i++) {
                last = last.map(n -> n + 1);
            }
            source.complete(0, rejected ? boom : null);
            await(last.tap(log::add).catchAccept(log::add));
        });
        assertThat(log).containsExactly(rejected ? boom : MILLION);
    }

    static Stream<Named<UnaryOperator<Promise<Integer>>>> wrappers() {
        return Stream.of(
                Named.of("follow", inner -> Promise.create(resolver -> resolver.follow(inner))),
                Named.of("race", inner -> Promise.race(List.of(inner))),
                Named.of("any", inner -> Promise.any(List.of(inner))),
                Named.of("gather", inner -> Promise.gather(List.of(inner)).map(all -> all.get(0))),
                Named.of("finallyThen", inner -> inner.finallyThen(Promise::resolve)));
    }

    @ParameterizedTest
    @MethodSource("wrappers")
    void l4_deepNestingSettlesFromAnotherThread(UnaryOperator<Promise<Integer>> wrap) throws Exception {
        Resolver<Integer> source = Promise.resolver();
        Promise<Integer> outermost = test.call(() ->
                Stream.iterate(source.promise(), wrap).skip(50_000).findFirst().orElseThrow());
        source.resolve(7);
        assertThat(outermost.join()).isEqualTo(7);
    }

    private static Promise<Long> sumFrom(int page, long total) {
        return page == MILLION ? Promise.resolve(total) : Promise.resolve(page).then(n -> sumFrom(n + 1, total + n));
    }

    @Test
    void l4_aMillionReadyPagesByRecursion() {
        assertThat(Promise.startOn(test.loop(), () -> sumFrom(0, 0)).join()).isEqualTo(SUM_BELOW_MILLION);
    }

    @Test
    @SuppressWarnings("StreamToIterable") // One pass must be enough.
    void l4_aMillionReadyPagesByMapConcurrent() {
        inBody(() -> {
            Iterable<Integer> pages = IntStream.range(0, MILLION)::iterator;
            List<Integer> results = await(Promise.mapConcurrent(pages, 4, page -> Promise.resolve(page)));
            assertThat(results.stream().mapToLong(n -> n).sum()).isEqualTo(SUM_BELOW_MILLION);
        });
    }

    @Test
    void l4_aMillionReadyPagesByAwait() {
        inBody(() -> {
            long total = 0;
            for (int page = 0; page < MILLION; page++) {
                total += await(Promise.resolve(page));
            }
            assertThat(total).isEqualTo(SUM_BELOW_MILLION);
        });
    }

    private static Promise<Void> spinUntil(AtomicBoolean flag) {
        return flag.get() ? Promise.resolve() : Promise.resolve().then(ready -> spinUntil(flag));
    }

    @ParameterizedTest(name = "by await: {0}")
    @ValueSource(booleans = {true, false})
    void o3_spinningOnReadyPromisesLetsATimerFire(boolean byAwait) {
        AtomicBoolean fired = new AtomicBoolean();
        async(test.newLoop(EventLoop.builder()), () -> {
                    Promise.sleep(ofMillis(10)).thenAccept(slept -> fired.set(true));
                    while (!fired.get()) {
                        await(byAwait ? Promise.resolve() : spinUntil(fired));
                    }
                })
                .join();
        assertThat(fired).isTrue();
    }

    @Test
    void l4_aSettledPromiseHoldsItsOutcomeAndNothingElse() throws Exception {
        List<WeakReference<Object>> garbage = new ArrayList<>();
        Supplier<Object> tracked = () -> {
            Object object = new Object();
            garbage.add(new WeakReference<>(object));
            return object;
        };
        List<Promise<?>> kept = test.call(() -> {
            Object captured = tracked.get();
            Promise<Integer> source = after(1, 1);
            source.map(n -> tracked.get());
            return List.of(
                    source,
                    after(1, tracked.get()).map(Object::hashCode),
                    source.map(n -> captured.hashCode()),
                    source.then(n -> after(1, captured.hashCode())),
                    source.finallyThen(() -> after(1, captured)),
                    Promise.race(source, after(2, tracked.get())),
                    Promise.mapConcurrent(List.of(captured), 1, item -> source),
                    async(() -> await(source) + captured.hashCode()),
                    Promise.blocking(captured::hashCode),
                    Promise.compute(0, 9, (from, to) -> captured.hashCode(), Integer::sum));
        });
        inBody(() -> await(Promise.gather(kept).then(all -> after(10, 0))));
        eventually().untilAsserted(() -> {
            System.gc();
            assertThat(garbage).map(WeakReference::get).containsOnlyNulls();
        });
        assertThat(kept).noneMatch(promise -> promise.state() == Promise.State.PENDING); // and keeps them reachable
    }

    @Test
    void l4_toStringIsShortAndPrintsNoValue() {
        assertThat(Promise.resolve("secret").toString())
                .containsIgnoringCase("fulfilled")
                .doesNotContain("secret")
                .hasSizeLessThan(80);
    }
}
