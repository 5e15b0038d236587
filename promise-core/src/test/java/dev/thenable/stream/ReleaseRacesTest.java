package dev.thenable.stream;

import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vavr.control.Option;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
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
