package dev.thenable.stream;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.UnhandledRejectionException;
import io.vavr.CheckedRunnable;
import io.vavr.control.Option;
import java.nio.channels.AsynchronousCloseException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Flow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A source that has failed, and is released before a read has taken that failure, reports it once. */
class UnreadFailuresTest extends StreamFixture {
    enum Source {
        GENERATOR,
        PULL,
        PUBLISHER
    }

    private final Throwable other = new IllegalStateException("other");

    private static AsyncStream<Integer> failingWith(Source source, Promise<Integer> failure) {
        return switch (source) {
            case GENERATOR -> AsyncStream.generate(out -> out.emit(await(failure)));
            case PULL -> AsyncStream.pull(() -> failure.map(Option::some), Promise::resolve);
            case PUBLISHER -> {
                Flow.Publisher<Integer> publisher = to -> failure.onSettled((value, error) -> to.onError(error));
                yield AsyncStream.from(publisher);
            }
        };
    }

    /** Closing the loop brings out the unhandled rejections too (E3). */
    private Queue<Throwable> reportsOf(CheckedRunnable code) {
        Queue<Throwable> reports = new ConcurrentLinkedQueue<>();
        test.loop().setErrorHandler(reports::add);
        inBody(code);
        test.loop().close();
        return reports;
    }

    private void failTwoInAMerge(Source source, Throwable secondError) throws Exception {
        Resolver<Integer> first = Promise.resolver();
        Resolver<Integer> second = Promise.resolver();
        Promise<?> all = AsyncStream.merge(failingWith(source, first.promise()), failingWith(source, second.promise()))
                .toList();
        await(Promise.sleep(ofMillis(1)));
        first.reject(boom);
        second.reject(secondError);
        assertThat(errorOf(all)).isSameAs(boom);
    }

    @ParameterizedTest
    @EnumSource
    void s4_theSecondInputOfAMergeToFailIsReported(Source source) {
        assertThat(reportsOf(() -> failTwoInAMerge(source, other))).containsExactly(other);
    }

    @ParameterizedTest
    @EnumSource
    void s4_butNotIfTheReadGotThatVeryError(Source source) {
        assertThat(reportsOf(() -> failTwoInAMerge(source, boom))).isEmpty();
    }

    @Test
    void s4_norIfItOnlySaysThatTheProgramClosedItsChannel() {
        assertThat(reportsOf(() -> failTwoInAMerge(Source.PULL, new AsynchronousCloseException())))
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aReadAheadThatFailedIsReportedAtTheClose(Source source) {
        assertThat(reportsOf(() -> {
                    Resolver<Integer> failure = Promise.resolver();
                    try (AsyncStream<List<Integer>> batches = AsyncStream.merge(
                                    numbers(1, 0), failingWith(source, failure.promise()))
                            .batch(9, ofMillis(1))) {
                        assertThat(await(batches.next()).get()).containsExactly(1);
                        failure.reject(boom);
                        await(Promise.sleep(ofMillis(10)));
                    }
                }))
                .containsExactly(boom);
    }

    @ParameterizedTest
    @EnumSource
    void e4_aFailureThatACloseOvertakesByAnyNumberOfTicksIsSeenOnce(Source source) {
        Queue<Throwable> reports = reportsOf(() -> {
            for (int ticks = 0; ticks < 8; ticks++) {
                Resolver<Integer> failure = Promise.resolver();
                AsyncStream<Integer> stream = failingWith(source, failure.promise());
                Promise<?> read = stream.next().tapError(log::add).settled();
                await(Promise.sleep(ofMillis(1)));
                failure.reject(boom);
                for (int tick = 0; tick <= ticks; tick++) {
                    await(Promise.resolve());
                }
                stream.close();
                await(read);
            }
        });
        log.addAll(reports);
        assertThat(log).hasSize(8).containsOnly(boom);
    }

    @Test
    void l4_theFailureOfAVeryDeepInputIsReportedToo() {
        assertThat(reportsOf(() -> {
                    AsyncStream<Integer> deep = AsyncStream.from(List.of(1)).map(n -> {
                        throw other;
                    });
                    for (int i = 0; i < 200; i++) {
                        deep = deep.map(n -> n);
                    }
                    assertThat(await(AsyncStream.merge(deep, AsyncStream.from(List.of(7)))
                                    .take(1)
                                    .toList()))
                            .containsExactly(7);
                }))
                .containsExactly(other);
    }

    @Test
    void e3_rejectionsThatAsCompletedDidNotGiveAreUnhandledUnlessOthersHaveThem() {
        assertThat(reportsOf(() -> {
                    Promise<Integer> handled = Promise.reject(new IllegalStateException("handled"));
                    handled.onSettled((value, error) -> {});
                    List<Promise<Integer>> all = List.of(Promise.reject(boom), handled, Promise.reject(other));
                    assertThat(errorOf(AsyncStream.asCompleted(all).toList())).isSameAs(boom);
                }))
                .singleElement()
                .isInstanceOf(UnhandledRejectionException.class)
                .extracting(Throwable::getCause)
                .isSameAs(other);
    }
}
