package dev.thenable.stream;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vavr.control.Option;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

/** Errors that come while a stream is being taken over or let go of. */
class LateStreamErrorsTest extends StreamFixture {
    @Test
    void s4_anEndedInputWhoseReleaseFailsLaterFailsAMergeThatIsWaiting() {
        inBody(() -> {
            AsyncStream<Integer> empty = AsyncStream.pull(
                    () -> Promise.resolve(Option.<Integer>none()),
                    () -> Promise.sleep(ofMillis(20)).then(slept -> Promise.reject(boom)));

            assertThat(errorOf(AsyncStream.merge(empty, numbers(9, 100)).next()))
                    .isSameAs(boom);

            assertThat(nowMillis()).as("the two releases, and no item").isEqualTo(25);
            assertReleased();
        });
    }

    private Queue<Throwable> reportsFromNowOn() {
        Queue<Throwable> reports = new ConcurrentLinkedQueue<>();
        test.loop().setErrorHandler(reports::add);
        return reports;
    }

    @Test
    void s1_aFailureBehindAShortBatchIsReportedIfTheStreamIsClosedFirst() {
        Queue<Throwable> reports = reportsFromNowOn();
        inBody(() -> {
            AsyncStream<List<Integer>> batches = AsyncStream.from(List.of(1, 2))
                    .mapConcurrent(1, n -> n == 1 ? Promise.resolve(n) : Promise.<Integer>reject(boom))
                    .batch(4);
            assertThat(await(batches.next()).get()).containsExactly(1);

            await(batches.closeAsync());
            await(Promise.sleep(ofMillis(1)));
        });

        assertThat(reports).containsExactly(boom);
    }

    @Test
    void s4_failuresOfWorkThatNoReadTookAreEachReported() {
        Queue<Throwable> reports = reportsFromNowOn();
        Throwable other = new IllegalStateException();
        inBody(() -> {
            List<Resolver<Integer>> work = List.of(Promise.resolver(), Promise.resolver(), Promise.resolver());
            AsyncStream<Integer> results = AsyncStream.from(work).mapConcurrent(3, Resolver::promise);
            Promise<Option<Integer>> first = results.next();
            await(Promise.sleep(ofMillis(1)));
            work.get(0).resolve(1);
            assertThat(await(first)).containsExactly(1);
            work.get(1).reject(boom);
            work.get(2).reject(other);
            await(Promise.sleep(ofMillis(1)));

            await(results.closeAsync());
            await(Promise.sleep(ofMillis(1)));
        });

        assertThat(reports).containsExactlyInAnyOrder(boom, other);
    }

    @Test
    void s4_aMergeThatFindsAnInputTakenClosesThoseBeforeIt() {
        inBody(() -> {
            AsyncStream<Integer> taken = AsyncStream.from(List.of(1, 2));
            AsyncStream<Integer> taker = taken.drop(1);

            assertThatIllegalStateException()
                    .isThrownBy(() -> AsyncStream.merge(numbers(9, 0), taken))
                    .withMessageContaining("taken over");

            await(Promise.sleep(ofMillis(10)));
            assertReleased();
            assertThat(await(taker.toList())).containsExactly(2);
        });
    }

    @Test
    void aMergeOfStreamsThatAreOverGivesWhatAReadOfThemWould() {
        inBody(() -> {
            AsyncStream<Integer> ended = AsyncStream.from(List.of(1));
            AsyncStream<Integer> failed = AsyncStream.pull(() -> Promise.reject(boom), this::slowClose);
            await(ended.toList());
            assertThat(errorOf(failed.next())).isSameAs(boom);

            assertThat(await(AsyncStream.merge(ended, AsyncStream.from(List.of(2)))
                            .toList()))
                    .containsExactly(2);
            assertThat(errorOf(AsyncStream.merge(failed).toList())).isSameAs(boom);
            assertReleased();
        });
    }

    @Test
    void a2_aPlainTaskThatIteratesIsRefusedAndClosesTheStreamWhoseItemItDropped() throws Exception {
        test.run(() -> assertThatIllegalStateException()
                .isThrownBy(() -> log.add(numbers(9, 0).awaitEach().iterator().next())));

        inBody(() -> await(Promise.sleep(ofMillis(10))));
        assertThat(log).isEmpty();
        assertReleased();
    }

    @Test
    void e4_workThatFailsJustBeforeItsStreamIsClosedIsReported() throws Exception {
        inBody(() -> {
            Resolver<Integer> work = Promise.resolver();
            AsyncStream<Integer> mapped = numbers(1, 0).mapConcurrent(2, n -> work.promise());
            Promise<Option<Integer>> read = mapped.next();
            await(Promise.sleep(ZERO));

            work.reject(boom);
            mapped.close();

            assertThat(await(read)).isEmpty();
            assertReleased();
        });
        assertThat(test.takeReport()).isSameAs(boom);
    }
}
