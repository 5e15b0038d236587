package dev.thenable.stream;

import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MapConcurrentTest extends StreamFixture {
    @Test
    void valuesComeInOrderWithAtMostLimitStarted() {
        inBody(() -> {
            var stream = numbers(6, 0).mapConcurrent(3, n -> after(n % 3 == 1 ? 100 : 10, n));
            assertThat(await(stream.next())).containsExactly(1);
            assertThat(pulls).isEqualTo(3);
            assertThat(await(stream.toList())).containsExactly(2, 3, 4, 5, 6);
            assertThat(nowMillis()).isEqualTo(205);
        });
    }

    @Test
    void aValueDoesNotWaitForASlowSourceWhichIsStillStoppedAfterwards() {
        inBody(() -> {
            assertThat(await(numbers(9, 100)
                            .mapConcurrent(4, n -> after(1, n))
                            .take(2)
                            .toList()))
                    .containsExactly(1, 2);
            assertThat(nowMillis()).isEqualTo(206);
            assertThat(test.loop().stats().timers()).isZero();
            assertReleased();
        });
    }

    @Test
    void c7_theFirstFailureStopsTheRestBeforeTheSourceIsReleased() {
        inBody(() -> {
            var stream = numbers(9, 0)
                    .<Integer>mapConcurrent(
                            3,
                            n -> n == 2
                                    ? after(10, n).then(v -> Promise.reject(boom))
                                    : after(1000, n)
                                            .finallyThen(() -> after(1, n).tap(v -> log.add(closes))));
            assertThat(errorOf(stream.toList())).isSameAs(boom);
            assertThat(nowMillis()).isEqualTo(16);
            assertThat(log).containsExactly(0, 0);
            assertThat(pulls).isEqualTo(3);
            assertReleased();
        });
    }

    @Test
    void randomPipelinesAgreeWithJavaStreams() {
        inBody(() -> {
            var random = new Random(5);
            for (int round = 0; round < 300; round++) {
                pulls = closes = 0;
                int count = random.nextInt(30);
                var actual = numbers(count, random.nextInt(3));
                Stream<Integer> expected = IntStream.rangeClosed(1, count).boxed();
                for (int step = 0; step < 4; step++) {
                    int k = 1 + random.nextInt(5);
                    switch (random.nextInt(3)) {
                        case 0 -> {
                            actual = actual.filter(n -> n % (k + 1) != 0);
                            expected = expected.filter(n -> n % (k + 1) != 0);
                        }
                        case 1 -> {
                            actual = actual.take(4L * k);
                            expected = expected.limit(4L * k);
                        }
                        default -> {
                            actual = actual.mapConcurrent(k, n -> after(random.nextInt(9), n + 1));
                            expected = expected.map(n -> n + 1);
                        }
                    }
                }
                assertThat(await(actual.toList())).as("round %d", round).isEqualTo(expected.toList());
                assertThat(closes).isOne();
                assertThat(test.loop().stats().timers())
                        .as("timers, round %d", round)
                        .isZero();
            }
        });
    }
}
