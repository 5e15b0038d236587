package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.ChildJvm;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CancellationLimitsTest extends CancellationFixture {
    private static final int MILLION = 1_000_000;

    @Test
    @Tag("large")
    void l4_cancellingTheEndOfAMillionStepsReachesTheStart() {
        inBody(() -> {
            Promise<Object> chain = endless("start");
            for (int i = 0; i < MILLION; i++) {
                chain = chain.map(value -> value);
            }
            chain.cancel();
            runQueued();
            assertThat(log).containsExactly("start stopped");
        });
    }

    @Test
    void l4_deeplyNestedCleanupRunsInOrder() {
        inBody(() -> {
            Promise<Object> chain = Promise.resolver().promise();
            for (int i = 0; i < 50_000; i++) {
                int depth = i;
                chain = Promise.race(chain.andFinally(() -> log.add(depth)));
            }
            chain.cancel();
            await(sleep(1));
            assertThat(log).isEqualTo(IntStream.range(0, 50_000).boxed().toList());
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"races", "timeouts", "retries"})
    @Tag("large")
    void l4_nothingPilesUpInASmallHeap(String scenario) throws Exception {
        // Far less than 64 MB where one small object a round would fit in that.
        String heap = scenario.equals("races") ? "-Xmx64m" : "-Xmx16m";
        assertThat(ChildJvm.run(
                        SmallHeap.class,
                        List.of(heap, "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"),
                        ofSeconds(50),
                        scenario))
                .contains("PENDING, 0 timers");
    }

    static final class SmallHeap {
        private SmallHeap() {}

        public static void main(String[] args) {
            Promise<Object> never = Promise.resolver().promise();
            try (EventLoop loop = EventLoop.builder().virtualTime().build()) {
                Promise.startOn(loop, () -> switch (args[0]) {
                            case "races" ->
                                repeat(10_000, () -> Promise.race(never, Promise.resolve(new byte[1 << 20])))
                                        .then(done -> repeat(10_000, () -> timeOutHoldingAMegabyte(never)));
                            case "timeouts" ->
                                repeat(
                                        MILLION,
                                        () -> Promise.resolve()
                                                .map(nothing -> 1)
                                                .timeout(ofHours(1)));
                            default -> repeat(MILLION, Promise::resolve);
                        })
                        .join();
                System.out.println(never.state() + ", " + loop.stats().timers() + " timers");
            }
        }

        private static Promise<?> timeOutHoldingAMegabyte(Promise<Object> never) {
            byte[] held = new byte[1 << 20];
            return never.timeout(ofMillis(1)).catchError(TimeoutException.class, error -> held);
        }

        /** By retry, which holds nothing from one round to the next. */
        private static Promise<Object> repeat(int rounds, Callable<Promise<?>> round) {
            AtomicInteger left = new AtomicInteger(rounds);
            IOException again = new IOException("again");
            return Promise.retry(
                    Retry.attempts(rounds).when(again::equals),
                    () -> round.call()
                            .then(value -> left.decrementAndGet() > 0
                                    ? Promise.reject(again)
                                    : Promise.<Object>resolve("done")));
        }
    }
}
