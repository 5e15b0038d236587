package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.stream.internal.pipeline.Awaited;
import io.vavr.control.Option;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Flow;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A close that falls in the middle of something else still releases each source once, and tells of an error once. */
class ReleaseRacesTest extends StreamFixture {
    private final AtomicInteger releases = new AtomicInteger();
    private final Resolver<Boolean> innerClosed = Promise.resolver();

    private AsyncStream<Integer> counted() {
        return AsyncStream.from(Stream.of(1).onClose(releases::incrementAndGet));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void e3_theErrorOfAnInnerReleaseThatACloseOvertakesIsNotAlsoReported(boolean batched) {
        inBody(() -> {
            AsyncStream<Object> flat = counted()
                    .flatMap(n -> AsyncStream.pull(() -> Promise.resolve(Option.none()), innerClosed::promise));
            AsyncStream<?> stream = batched ? flat.batch(2) : flat;
            Promise<?> read = stream.next();
            stream.close();
            innerClosed.reject(boom);
            assertThat(errorOf(read)).isSameAs(boom);
        });
        test.loop().close();

        assertThat(test.takeReports()).isEmpty();
        assertThat(releases).hasValue(1);
    }

    @Test
    void l1_flatMapReleasesItsSourceAfterAnInnerReleaseThatIsUnderWayAtAClose() {
        inBody(() -> {
            AsyncStream<Integer> stream = counted()
                    .flatMap(n -> AsyncStream.pull(() -> Promise.resolve(Option.some(n)), innerClosed::promise));
            await(stream.next());
            stream.close();
            test.loop().close();
        });
        assertThat(releases).hasValue(0);

        innerClosed.resolve(true);
        test.loop().close();

        assertThat(releases).hasValue(1);
    }

    @Test
    void s4_closingAnInputWhileMergeIsTakingTheOthersOverReleasesThemAll() throws Exception {
        AsyncStream<Integer> first = counted();
        Thread closer = new Thread(() -> first.closeAsync().join());
        AsyncStream<Integer> second = AsyncStream.from(List.<Integer>of());
        var merging = new FutureTask<>(() -> AsyncStream.merge(first, second, counted()));
        Thread merger = new Thread(merging);

        synchronized (second.pipeline) { // holds the merge up after it has taken the first
            merger.start();
            eventually().until(() -> merger.getState() == Thread.State.BLOCKED);
            closer.start();
            eventually().until(() -> closer.getState() == Thread.State.BLOCKED || !closer.isAlive());
        }
        closer.join();
        merging.get().closeAsync().join();

        assertThat(releases).hasValue(2);
    }

    @Test
    void s5_aCloseOnTheLoopReleasesNothingWhileAnotherThreadIsStillSubscribing() {
        var stream = new AtomicReference<AsyncStream<Integer>>();
        stream.set(AsyncStream.from((Flow.Publisher<Integer>) subscriber -> {
            subscriber.onSubscribe(new Flow.Subscription() {
                @Override
                public void request(long count) {
                    log.add("requested");
                }

                @Override
                public void cancel() {
                    log.add("cancelled");
                }
            });
            async(EventLoop.shared(), () -> stream.get().close()).join();
            log.add("subscribed");
        }));

        assertThat(errorOf(stream.get().toList())).isInstanceOf(CancellationException.class);
        assertThat(log).containsExactly("subscribed", "cancelled");
    }

    @Test
    void s2_aMergedQueueIsStillReadAfterItsItemCameJustAsAReadOnAnotherLoopEnded() throws Exception {
        AsyncQueue<String> queue = AsyncQueue.unbounded();
        Resolver<String> other = Promise.resolver();
        AsyncStream<String> stream = AsyncStream.merge(
                queue.stream(), AsyncStream.asCompleted(List.of(Promise.resolve("first"), other.promise())));
        inBody(() -> log.add(await(stream.next()))); // leaves the stream waiting for the queue on this loop

        Promise<Option<String>> read = stream.next();
        var offer = new FutureTask<>(() -> queue.offer("queued"));
        var unused = new Awaited(
                read,
                settling -> { // holds the read up halfway through its end
                    test.loop().execute(offer);
                    eventually().until(offer::isDone);
                });
        other.resolve("second");
        log.add(read.join());
        eventually().until(offer::isDone);
        log.add(stream.next().timeout(ofSeconds(10)).join());
        stream.closeAsync().join();

        assertThat(log).containsExactly(Option.some("first"), Option.some("second"), Option.some("queued"));
    }

    @Tag("slow")
    @Test
    void e3_theErrorOfAnEarlyReleaseThatWaitsForASlowReadIsNotAlsoReported() throws Exception {
        var later = new IllegalStateException("rejected after the release, so reported after it would be");
        Resolver<Boolean> action = Promise.resolver();
        Promise<?> read =
                test.call(() -> AsyncStream.pull(() -> Promise.resolve(Option.some(1)), () -> Promise.reject(boom))
                        .take(1)
                        .forEachThen(item -> {
                            Promise.sleep(ofMillis(1)).then(slept -> Promise.reject(later));
                            return action.promise();
                        }));
        assertThat(test.takeReport()).cause().isSameAs(later);

        action.resolve(true);

        assertThat(errorOf(read)).isSameAs(boom);
    }
}
