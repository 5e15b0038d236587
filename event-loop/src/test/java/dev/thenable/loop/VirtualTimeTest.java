package dev.thenable.loop;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.LoopExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class VirtualTimeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.virtualTime();

    private final List<String> log = new ArrayList<>();
    private EventLoop loop;
    private long start;

    @BeforeEach
    void readTheClock() {
        loop = test.loop();
        start = loop.nanoTime();
    }

    @Test
    void o5_theClockJumpsToTheNextTimerOnlyWhenNothingIsReady() throws Exception {
        runForAYear(() -> {
            loop.setTimeout(ofSeconds(5_000), note("late"));
            loop.setTimeout(ofSeconds(1), () -> loop.setTimeout(ofSeconds(2), note("nested")));
            loop.execute(() -> loop.execute(note("task")));
        });
        assertThat(log).containsExactly("task@0", "nested@3", "late@5000");
    }

    @Test
    void o5_theClockStandsUntilEveryHoldIsCancelled() throws Exception {
        Handle first = loop.hold();
        Handle second = loop.hold();
        CountDownLatch fired = new CountDownLatch(1);
        loop.setTimeout(ofSeconds(1), fired::countDown);

        assertThat(List.of(first.cancel(), first.cancel())).containsExactly(true, false);
        assertThat(fired.await(50, MILLISECONDS)).isFalse();
        assertThat(test.call(loop::nanoTime)).isEqualTo(start);

        second.cancel();
        fired.await();
        assertThat(loop.nanoTime() - start).isEqualTo(ofSeconds(1).toNanos());
    }

    @Test
    void o4_aNegativeDelayIsZero() throws Exception {
        runForAYear(() -> {
            loop.setTimeout(Duration.ZERO, note("zero"));
            loop.setTimeout(ofSeconds(-5), note("negative"));
        });
        assertThat(log).containsExactly("zero@0", "negative@0");
    }

    @Test
    void o4_timersFireByDeadlineThenInTheOrderSetWhicheverAreCancelled() throws Exception {
        Random random = new Random(4);
        int[] delays = random.ints(3_000, 0, 40).toArray();
        List<Integer> fired = new ArrayList<>();
        runForAYear(() -> {
            List<Handle> timers = IntStream.range(0, delays.length)
                    .mapToObj(i -> loop.setTimeout(ofSeconds(delays[i]), () -> fired.add(i)))
                    .toList();
            IntStream.range(0, delays.length)
                    .filter(i -> i % 3 == 0)
                    .forEach(i -> timers.get(i).cancel());
        });
        assertThat(fired)
                .isEqualTo(IntStream.range(0, delays.length)
                        .filter(i -> i % 3 != 0)
                        .boxed()
                        .sorted(Comparator.comparingInt(i -> delays[i]))
                        .toList());
    }

    @Test
    void o1_microtasksDrainBetweenTimersAndCanCancelOneThatIsDue() throws Exception {
        runForAYear(() -> {
            Handle[] second = new Handle[1];
            loop.setTimeout(ofSeconds(1), () -> loop.queueMicrotask(() -> log.add("cancelled " + second[0].cancel())));
            second[0] = loop.setTimeout(ofSeconds(1), note("second"));
            loop.setTimeout(ofSeconds(1), note("third"));
        });
        assertThat(log).containsExactly("cancelled true", "third@1");
    }

    @Test
    void e4_anIntervalBeatsThroughAThrowUntilItCancelsItself() throws Exception {
        RuntimeException boom = new RuntimeException("boom");
        runForAYear(() -> {
            Handle[] interval = new Handle[1];
            interval[0] = loop.setInterval(ofSeconds(2), () -> {
                note("beat").run();
                if (log.size() == 1) {
                    throw boom;
                } else if (log.size() == 3) {
                    log.add("cancelled " + interval[0].cancel());
                }
            });
        });
        assertThat(log).containsExactly("beat@2", "beat@4", "beat@6", "cancelled true");
        assertThat(test.takeReports()).containsExactly(boom);
    }

    private Runnable note(String event) {
        return () ->
                log.add(event + "@" + Duration.ofNanos(loop.nanoTime() - start).toSeconds());
    }

    private void runForAYear(Runnable setUp) throws Exception {
        CountDownLatch over = new CountDownLatch(1);
        test.run(() -> {
            setUp.run();
            loop.setTimeout(ofDays(365), over::countDown);
        });
        over.await();
    }
}
