package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The awaits that an error's stack trace shows (D5). */
@Threadless
@Tag(LoopExtension.HOSTED_TOO)
class AwaitTrailTest {
    @SuppressWarnings("StaticAssignmentOfThrowable") // an error that is thrown again and again is what is tested
    private static final IOException STATIC_ERROR = new IOException("static");

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final IOException boom = new IOException("boom");

    /** The lines that have called {@link #noted}, in order. */
    private final List<Integer> lines = new CopyOnWriteArrayList<>();

    private <P> P noted(P awaited) {
        lines.add(new Throwable().getStackTrace()[1].getLineNumber());
        return awaited;
    }

    private Promise<Object> inner(Promise<?> source) {
        return async(() -> await(noted(source)));
    }

    private Promise<Object> middle(Promise<?> source) {
        return async(() -> await(noted(inner(source))));
    }

    private Promise<Object> outer(Promise<?> source) {
        return async(() -> await(noted(middle(source))));
    }

    private Promise<Object> failSoon() {
        return Promise.sleep(ofMillis(1)).then(slept -> Promise.reject(boom));
    }

    private static Promise<Void> never() {
        return Promise.sleep(ofHours(1));
    }

    /** With no await of its own, which would show in the trail. */
    private <T> Throwable errorOf(Callable<Promise<T>> start) {
        return Promise.startOn(test.loop(), start).settled().join().getCause();
    }

    private static List<StackTraceElement> trailOf(Throwable error) {
        return Arrays.stream(error.getStackTrace())
                .dropWhile(frame -> !frame.toString().equals("async.awaited(innermost first)"))
                .skip(1)
                .toList();
    }

    private static List<Integer> linesOf(Throwable error) {
        assertThat(trailOf(error)).allMatch(frame -> "AwaitTrailTest.java".equals(frame.getFileName()));
        return trailOf(error).stream().map(StackTraceElement::getLineNumber).toList();
    }

    @Test
    void d5_anErrorKeepsItsOwnTraceAndGainsTheAwaitsOfThreeBodies() {
        StackTraceElement[] own = boom.getStackTrace();

        assertThat(errorOf(() -> outer(failSoon()))).isSameAs(boom);

        assertThat(boom.getStackTrace()).startsWith(own).hasSize(own.length + 4);
        assertThat(linesOf(boom)).isEqualTo(lines);
        assertThat(boom).hasNoCause().hasNoSuppressedExceptions();
    }

    @Test
    void d5_anErrorThatWasThereAlreadyGainsThemToo() {
        assertThat(linesOf(errorOf(() -> outer(Promise.reject(boom)))))
                .hasSize(3)
                .isEqualTo(lines);
    }

    @Test
    void d5_theTrailGoesOnAcrossBlockingAndGather() {
        Throwable error = errorOf(() -> async(() -> {
            Promise<?> input = inner(Promise.blocking(() -> Integer.parseInt("four")));
            return await(noted(Promise.gather(List.of(Promise.resolve(1), input))));
        }));

        assertThat(error).isInstanceOf(NumberFormatException.class).hasStackTraceContaining("Integer.parseInt");
        assertThat(linesOf(error)).hasSize(2).isEqualTo(lines);
    }

    @Test
    void d5_aJoinInBlockingWorkCountsAsAnAwait() {
        Throwable error = errorOf(() -> {
            Promise<?> failing = inner(Promise.reject(new IllegalStateException()));
            return async(() -> await(Promise.blocking(() -> noted(failing).join())));
        });

        assertThat(linesOf(error)).hasSize(3).startsWith(lines.get(0), lines.get(1));
    }

    @Test
    @Tag("threads")
    void d5_anAwaitInAHelperShowsWhoCalledTheHelper() {
        Throwable error = errorOf(() -> async(this::callHelper));

        assertThat(trailOf(error)).map(StackTraceElement::getMethodName).containsExactly("helper", "callHelper");
    }

    private Object callHelper() throws Exception {
        return helper();
    }

    private Object helper() throws Exception {
        return await(failSoon());
    }

    @Test
    void d5_aTimeoutShowsWhereTheBodiesThatItStoppedWereWaiting() {
        Throwable error = errorOf(() -> async(() -> await(noted(outer(never()).timeout(ofMillis(1))))));

        assertThat(error).isInstanceOf(TimeoutException.class);
        assertThat(linesOf(error)).hasSize(4).isEqualTo(lines);
    }

    @Test
    void d5_aTimeoutShowsTheBodiesOfAnotherLoop() {
        EventLoop other = test.newLoop(EventLoop.builder());
        for (int round = 0; round < 3; round++) {
            lines.clear();
            Promise<Object> waiting = Promise.startOn(other, () -> outer(never()));
            eventually().until(() -> lines.size() == 3);
            Promise.startOn(other, Promise::resolve).join(); // by now all three are suspended

            assertThat(linesOf(errorOf(() -> waiting.timeout(ofMillis(1))))).isEqualTo(lines);
        }
    }

    @Test
    void d5_aTimeoutOverManyBodiesShowsEachPlaceOnce() {
        Throwable error = errorOf(() -> Promise.gather(
                        IntStream.range(0, 20).mapToObj(n -> middle(never())).toList())
                .timeout(ofMillis(1)));

        assertThat(linesOf(error)).isEqualTo(lines.subList(0, 2));
    }

    @Test
    void d5_aTimeoutShowsTheInnermostOfManyNestedBodies() {
        Throwable error = errorOf(() -> nested(30).timeout(ofMillis(1)));

        assertThat(linesOf(error)).hasSize(2).startsWith(lines.get(0));
    }

    @Test
    @Tag("threads")
    void d5_aFloodOfTimeoutsReadsOnlySomeStacksOfThreads() {
        long start = System.nanoTime();
        var outcomes = Promise.startOn(test.loop(), () -> {
                    Promise<Object> shared = inner(never());
                    return Promise.allSettled(IntStream.range(0, 1_000)
                            .mapToObj(n -> shared.timeout(ofMillis(1)))
                            .toList());
                })
                .join();
        long windows = 2 + NANOSECONDS.toSeconds(System.nanoTime() - start);

        long withTrail = outcomes.stream()
                .filter(outcome -> !trailOf(outcome.getCause()).isEmpty())
                .count();
        assertThat(withTrail).isBetween(64L, 64 * windows);
    }

    private Promise<Object> nested(int depth) {
        return depth == 0 ? inner(never()) : async(() -> await(nested(depth - 1)));
    }

    @Test
    void d5_aStaticErrorGrowsOnlyOnce() {
        throwStaticError(2_000);
    }

    @Test
    @Tag("large")
    void d5_aStaticErrorThrownAMillionTimesGrowsOnlyOnce() {
        throwStaticError(1_000_000);
    }

    private void throwStaticError(int times) {
        Promise<Integer> caught = async(test.loop(), () -> {
            int count = 0;
            for (int i = 0; i < times; i++) {
                try {
                    await(Promise.reject(STATIC_ERROR));
                } catch (IOException expected) {
                    count++;
                }
                if (i % 1_000 == 0) {
                    await(Promise.sleep(ofMillis(0)));
                }
            }
            return count;
        });

        assertThat(caught.join()).isEqualTo(times);
        assertThat(linesOf(STATIC_ERROR)).hasSize(1);
    }

    @Test
    void d5_anErrorSharedByWaitersOnManyLoopsShowsEachPlaceOnce() {
        Resolver<Object> shared = Promise.resolver();
        List<Promise<Object>> waiters = new ArrayList<>();
        for (int loops = 0; loops < 4; loops++) {
            EventLoop loop = test.newLoop(EventLoop.builder());
            for (int i = 0; i < 20; i++) {
                waiters.add(Promise.startOn(loop, () -> outer(shared.promise())));
            }
        }
        var outcomes = Promise.allSettled(waiters);
        eventually().until(() -> lines.size() == 240);

        shared.reject(boom);

        assertThat(outcomes.join()).hasSize(80).allMatch(outcome -> boom.equals(outcome.getCause()));
        assertThat(linesOf(boom)).isEqualTo(lines.stream().distinct().sorted().toList());
    }

    @Test
    void d5_theTrailStopsGrowingHoweverManyPlacesThereAre() {
        var error = new IllegalStateException();
        for (int path = 0; path < 128; path++) {
            joinBy(path, 7, Promise.reject(error));
        }

        assertThat(trailOf(error)).hasSize(64);
    }

    /** Each path makes a different stack. */
    private static void joinBy(int path, int depth, Promise<?> failed) {
        if (depth == 0) {
            try {
                failed.join();
            } catch (IllegalStateException expected) {
                return;
            }
        } else if (path % 2 == 0) {
            joinBy(path / 2, depth - 1, failed);
        } else {
            joinBy((path - 1) / 2, depth - 1, failed);
        }
    }

    @Test
    void d5_aCancellationGainsNothing() {
        Throwable error = errorOf(() -> outer(Promise.reject(new CancellationException())));

        assertThat(error).isInstanceOf(CancellationException.class);
        assertThat(trailOf(error)).isEmpty();
    }

    @Test
    void e1_anErrorThatRefusesANewTraceIsStillTheOneThrown() {
        var frozen = new Frozen();

        assertThat(errorOf(() -> outer(Promise.reject(frozen)))).isSameAs(frozen);
    }

    private static final class Frozen extends Exception {
        private static final long serialVersionUID = 1;

        @Override
        public void setStackTrace(StackTraceElement[] trace) {
            throw new UnsupportedOperationException();
        }
    }
}
