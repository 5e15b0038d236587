package dev.thenable.stream;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A read of the whole stream is fulfilled only if the source has ended. */
@Tag(LoopExtension.HOSTED_TOO)
class WholeResultTest extends StreamFixture {
    enum Whole {
        TO_LIST(AsyncStream::toList),
        FOLD(stream -> stream.fold(0, Integer::sum)),
        FOR_EACH(stream -> stream.forEach(item -> {})),
        FOR_EACH_THEN(stream -> stream.forEachThen(item -> after(1, item)));

        @SuppressWarnings("ImmutableEnumChecker")
        final Function<AsyncStream<Integer>, Promise<?>> read;

        Whole(Function<AsyncStream<Integer>, Promise<?>> read) {
            this.read = read;
        }
    }

    private void assertCutShort(Promise<?> read) {
        assertThat(errorOf(read)).isInstanceOf(CancellationException.class).hasMessageContaining("before its end");
    }

    private Promise<?> returnFromTry(Whole whole) {
        try (var stream = numbers(9, 0)) {
            return whole.read.apply(stream);
        }
    }

    @ParameterizedTest
    @EnumSource
    void s5_aReadThatIsReturnedFromTryWithResourcesIsCancelled(Whole whole) {
        inBody(() -> {
            assertCutShort(returnFromTry(whole));
            assertReleased();
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag(LoopExtension.NOT_HOSTED)
    void s5_soIsOneThatHasHadSomeItemsWhenAnotherThreadClosesTheStream(Whole whole) {
        inBody(() -> {
            var stream = numbers(Integer.MAX_VALUE, 10);
            Promise<?> read = whole.read.apply(stream);
            await(Promise.sleep(ofMillis(35)));
            Thread closer = new Thread(stream::close);
            closer.start();
            closer.join();
            assertCutShort(read);
            assertThat(pulls).isBetween(3, 5);
            assertReleased();
        });
    }

    @ParameterizedTest
    @EnumSource
    void s5_soIsOneThatBeginsAfterTheClose(Whole whole) {
        inBody(() -> {
            var stream = numbers(9, 0);
            await(stream.next());
            await(stream.closeAsync());
            assertCutShort(whole.read.apply(stream));
        });
    }

    @ParameterizedTest
    @EnumSource
    void s5_aClosedInputOfMergeOrFlatMapDoesNotPassForAnEmptyOne(Whole whole) {
        inBody(() -> {
            var closed = numbers(9, 0);
            await(closed.closeAsync());
            assertCutShort(whole.read.apply(AsyncStream.merge(AsyncStream.from(List.of(1)), closed)));
            assertCutShort(whole.read.apply(AsyncStream.from(List.of(1)).flatMap(n -> {
                try (var inner = AsyncStream.from(List.of(n, n))) {
                    return inner;
                }
            })));
        });
    }

    @ParameterizedTest
    @EnumSource
    void s5_takeAndTakeWhileEndAStreamEarlyWithAResult(Whole whole) {
        inBody(() -> {
            assertThat(errorOf(whole.read.apply(numbers(9, 1).take(2)))).isNull();
            assertThat(errorOf(whole.read.apply(numbers(9, 1).takeWhile(n -> n < 5))))
                    .isNull();
            assertThat(closes).isEqualTo(2);
        });
    }

    @ParameterizedTest
    @EnumSource
    @Tag(LoopExtension.NOT_HOSTED)
    void s5_aTimeoutIsStillATimeout(Whole whole) {
        inBody(() -> {
            try (var stream = numbers(9, 10)) {
                assertThat(errorOf(whole.read.apply(stream).timeout(ofMillis(25))))
                        .isInstanceOf(TimeoutException.class);
            }
            await(Promise.sleep(ofMillis(10)));
            assertReleased();
        });
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    void s5_aCloseWhileAnEndedSourceIsBeingReleasedTakesNothingAway() {
        inBody(() -> {
            var stream = numbers(3, 0);
            Promise<List<Integer>> all = stream.toList();
            await(Promise.sleep(ofMillis(2)));
            assertThat(closes).isOne();
            stream.close();
            assertThat(await(all)).containsExactly(1, 2, 3);
        });
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    void s5_anItemStillOnItsWayAtTheCloseIsNotLeftOutOfAResult() {
        inBody(() -> {
            var stream = AsyncStream.from(List.of(1, 20)).mapConcurrent(2, n -> after(n, n));
            Promise<List<Integer>> all = stream.toList();
            await(Promise.sleep(ofMillis(10)));
            stream.close();
            assertCutShort(all);
        });
    }
}
