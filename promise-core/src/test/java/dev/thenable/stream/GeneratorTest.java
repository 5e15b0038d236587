package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@Threadless
class GeneratorTest extends StreamFixture {
    private AsyncStream<Integer> counter() {
        return AsyncStream.generate(out -> {
            try {
                while (true) {
                    out.emit(++pulls);
                }
            } finally {
                await(slowClose());
            }
        });
    }

    @Test
    void runsOnlyAsFarAsAskedAndItsFinallyMayAwait() {
        inBody(() -> {
            counter().close();
            var stream = counter();
            assertThat(await(stream.next())).containsExactly(1);
            await(Promise.sleep(ofMillis(1)));
            assertThat(pulls).isOne();
            assertThat(await(stream.take(2).toList())).containsExactly(2, 3);
            assertThat(pulls).isEqualTo(3);
            assertReleased();
        });
    }

    @Test
    void a3_closingJustAfterAskingStillLetsFinallyAwait() {
        inBody(() -> {
            var stream = counter();
            await(stream.next());
            var pending = stream.next();
            stream.close();
            assertThat(await(pending)).isEmpty();
            assertReleased();
        });
    }

    @Test
    void nextGivesEveryItemOnceOnItsOwnLoopAndFromAnother() {
        var stream = AsyncStream.<Integer>generate(out -> {
            for (int n = 0; n < 200; n++) {
                out.emit(n);
            }
        });
        for (int n = 0; n < 200; n++) {
            var item = n % 3 == 2 ? stream.next() : Promise.startOn(test.loop(), stream::next);
            assertThat(item.join()).containsExactly(n);
        }
        inBody(() -> assertThat(await(stream.next())).isEmpty());
    }

    @Test
    void cancellingNextJustBeforeTheEmitReleasesTheGenerator() {
        inBody(() -> {
            var stream = counter();
            await(stream.next());
            stream.next().cancel();
            await(Promise.sleep(ofMillis(10)));
            assertReleased();
            assertThat(errorOf(stream.next())).hasMessageContaining("shield()");
        });
    }

    @Test
    void e1_itsErrorFollowsItsItems() {
        inBody(() -> {
            var stream = AsyncStream.<Integer>generate(out -> {
                out.emit(await(after(1, 7)));
                throw boom;
            });
            assertThat(errorOf(stream.forEach(log::add))).isSameAs(boom);
            assertThat(log).containsExactly(7);
        });
    }

    @Test
    void emitKeepsThrowingOnceClosed() {
        inBody(() -> {
            var stream = AsyncStream.<Integer>generate(out -> {
                try {
                    out.emit(1);
                } catch (Exception thrown) {
                    log.add(thrown);
                }
                try {
                    out.emit(2);
                } catch (Exception thrown) {
                    log.add(thrown);
                }
            });
            assertThat(await(stream.take(1).toList())).containsExactly(1);
            assertThat(log).hasSize(2).hasOnlyElementsOfType(CancellationException.class);
        });
    }

    @Test
    void emitOutsideItsBodyIsRefused() {
        inBody(() -> {
            var stream = AsyncStream.<Integer>generate(out -> await(async(() -> out.emit(1))));
            assertThat(errorOf(stream.next())).hasMessageContaining("outside its generator's body");
        });
    }

    @Test
    void l1_aGeneratorWhoseLoopClosedFailsTheNextRead() {
        var stream = AsyncStream.<Integer>generate(out -> out.emit(1));
        inBody(() -> await(stream.next()));
        test.loop().close();
        assertThat(errorOf(stream.next())).isInstanceOf(CancellationException.class);
    }

    @Test
    void aGeneratorThatAwaitsBetweenItsItemsGivesThousandsOfThemToNext() {
        Promise<Integer> count = Async.async(test.loop(), () -> {
            AsyncStream<Integer> numbers = AsyncStream.generate(out -> {
                for (int i = 0; i < 2_100; i++) {
                    out.emit(await(Promise.resolve(i).map(same -> same)));
                }
            });
            int seen = 0;
            for (int number : numbers.awaitEach()) {
                assertThat(number).isEqualTo(seen++);
            }
            return seen;
        });
        assertThat(count.join()).isEqualTo(2_100);
    }

    @Test
    void e4_anErrorThatACancelledReadWillNotGetIsReported() {
        var failure = new IllegalStateException("boom");
        Async.async(test.loop(), () -> {
                    Promise<?>[] read = {null};
                    AsyncStream<Integer> failing = AsyncStream.generate(out -> {
                        out.emit(1);
                        read[0].cancel();
                        throw failure;
                    });
                    await(failing.next());
                    read[0] = failing.next();
                    await(Promise.sleep(ofMillis(1)));
                })
                .join();
        test.loop().close();
        assertThat(test.takeReports()).containsExactly(failure);
    }

    @Test
    void aGeneratorThatAwaitsBetweenItemsRunsOnlyAsFarAsItIsAsked() {
        inBody(() -> {
            AsyncStream<Integer> numbers = AsyncStream.generate(out -> {
                for (int i = 0; i < 20; i++) {
                    out.emit(await(Promise.resolve(i)));
                }
            });
            assertThat(await(numbers.mapConcurrent(
                                    1, i -> Promise.sleep(ofMillis(1)).map(slept -> i))
                            .toList()))
                    .isEqualTo(IntStream.range(0, 20).boxed().toList());
        });
    }
}
