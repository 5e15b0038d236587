package dev.thenable.stream;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.UnhandledRejectionException;
import io.vavr.CheckedRunnable;
import io.vavr.control.Option;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An error is received or reported, not both, and once (E3). */
class ErrorsSeenOnceTest extends StreamFixture {
    enum Use {
        MAP_CONCURRENT,
        MAP_UNORDERED,
        AS_COMPLETED,
        MERGE,
        MERGE_OF_MAPS,
        FLAT_MAP
    }

    private static AsyncStream<Integer> streamOf(Use use, Supplier<Promise<Integer>> work) {
        List<Integer> ids = List.of(1, 2, 3, 4);
        return switch (use) {
            case MAP_CONCURRENT -> AsyncStream.from(ids).mapConcurrent(4, id -> work.get());
            case MAP_UNORDERED -> AsyncStream.from(ids).mapUnordered(4, id -> work.get());
            case AS_COMPLETED ->
                AsyncStream.asCompleted(ids.stream().map(id -> work.get()).toList());
            case MERGE ->
                AsyncStream.merge(ids.stream()
                        .map(id -> AsyncStream.<Integer>generate(out -> out.emit(await(work.get()))))
                        .toList());
            case MERGE_OF_MAPS ->
                AsyncStream.merge(streamOf(Use.MAP_CONCURRENT, work), streamOf(Use.MAP_UNORDERED, work));
            case FLAT_MAP -> AsyncStream.from(ids).flatMap(id -> streamOf(Use.MERGE_OF_MAPS, work));
        };
    }

    /** Closing the loop brings out the unhandled rejections too. */
    private List<Throwable> reportsOf(CheckedRunnable code) {
        List<Throwable> reports = new CopyOnWriteArrayList<>();
        test.loop()
                .setErrorHandler(
                        error -> reports.add(error instanceof UnhandledRejectionException ? error.getCause() : error));
        inBody(code);
        inBody(() -> await(Promise.sleep(ofMillis(50))));
        test.loop().close();
        return reports;
    }

    private Promise<Integer> failingSoon() {
        return Promise.sleep(ofMillis(5)).then(slept -> Promise.reject(boom));
    }

    @ParameterizedTest
    @EnumSource
    void aCauseThatTheReadGotIsNotReported(Use use) {
        assertThat(reportsOf(() -> {
                    Promise<Integer> connection = failingSoon();
                    assertThat(errorOf(
                                    streamOf(use, () -> connection.map(n -> n)).toList()))
                            .isSameAs(boom);
                }))
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aCauseThatNoReadGotIsReportedOnce(Use use) {
        assertThat(reportsOf(() -> {
                    Promise<Integer> connection = failingSoon();
                    try (var batches = AsyncStream.merge(numbers(1, 0), streamOf(use, () -> connection.map(n -> n)))
                            .batch(9, ofMillis(1))) {
                        assertThat(await(batches.next()).get()).containsExactly(1);
                        await(Promise.sleep(ofMillis(10)));
                    }
                }))
                .containsExactly(boom);
    }

    @Test
    void readsThatRepeatAFailureAddNoReport() {
        assertThat(reportsOf(() -> {
                    AsyncStream<Integer> stream = streamOf(Use.MAP_CONCURRENT, this::failingSoon);
                    assertThat(errorOf(stream.next())).isSameAs(boom);
                    stream.next();
                }))
                .isEmpty();
    }

    private AsyncStream<Integer> failsToClose() {
        return AsyncStream.pull(() -> after(1_000, Option.some(1)), this::failingSoon);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReleaseErrorThatAReadAndCloseAsyncBothIgnoreIsReportedOnce(boolean merged) {
        assertThat(reportsOf(() -> {
                    AsyncStream<Integer> stream = failsToClose();
                    (merged ? AsyncStream.merge(stream) : stream).next();
                    stream.closeAsync();
                }))
                .containsExactly(boom);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReleaseErrorThatEitherOfThemGetsIsNotReported(boolean byTheRead) {
        assertThat(reportsOf(() -> {
                    AsyncStream<Integer> stream = failsToClose();
                    Promise<?> read = stream.next();
                    Promise<?> closing = stream.closeAsync();
                    assertThat(errorOf(byTheRead ? read : closing)).isSameAs(boom);
                }))
                .isEmpty();
    }

    @Test
    void norIsOneThatCloseAsyncGetsAfterTheReadWasCancelled() {
        assertThat(reportsOf(() -> {
                    AsyncStream<Integer> stream = failsToClose();
                    stream.next().cancel();
                    await(Promise.sleep(ofMillis(1)));
                    assertThat(errorOf(stream.closeAsync())).isSameAs(boom);
                }))
                .isEmpty();
    }
}
