package dev.thenable.loop;

import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.LoopExtension;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag(LoopExtension.HOSTED_TOO)
class TimerTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<String> log = new ArrayList<>();
    private final Semaphore fired = new Semaphore(0);

    @Test
    void o4_noTimerFiresEarlyEvenWhenSetAtTheEndOfASlowTask() throws Exception {
        Random random = new Random(12);
        List<Duration> early = new ArrayList<>();
        for (int batch = 0; batch < 20; batch++) {
            Duration slowness = ofMillis(batch % 2 * 6L);
            test.run(() -> {
                keepBusy(slowness);
                for (int i = 0; i < 50; i++) {
                    Duration delay = Duration.ofNanos(random.nextInt(100_000, 5_000_000));
                    long start = System.nanoTime();
                    test.loop().setTimeout(delay, () -> {
                        if (System.nanoTime() - start < delay.toNanos()) {
                            early.add(delay);
                        }
                        fired.release();
                    });
                }
            });
        }
        fired.acquire(1_000);
        assertThat(early).isEmpty();
    }

    @Test
    void o1_tasksQueuedBeforeATimerFellDueRunBeforeIt() throws Exception {
        test.run(() -> {
            test.loop().execute(() -> keepBusy(ofMillis(5)));
            test.loop().execute(() -> log.add("task"));
            test.loop().setTimeout(ofMillis(1), () -> {
                log.add("timer");
                fired.release();
            });
        });
        fired.acquire();
        assertThat(log).containsExactly("task", "timer");
    }

    @Test
    void o4_aHugeDelayNeitherOverflowsNorDelaysAnEarlierTimer() throws Exception {
        List<Handle> distant = List.of(
                test.loop().setTimeout(ChronoUnit.FOREVER.getDuration(), () -> log.add("forever")),
                test.loop().setTimeout(Duration.ofNanos(Long.MAX_VALUE), () -> log.add("max")),
                test.loop().setInterval(ChronoUnit.FOREVER.getDuration(), () -> log.add("interval")));
        test.loop().setTimeout(Duration.ofSeconds(Long.MIN_VALUE), fired::release);
        test.loop().setTimeout(ofMillis(5), fired::release);

        assertThat(fired.tryAcquire(2, 10, SECONDS)).isTrue();
        assertThat(log).isEmpty();
        assertThat(distant).allMatch(Handle::cancel);
    }

    @Test
    void o4_anIntervalThatFellBehindSkipsTheMissedBeats() throws Exception {
        Duration period = ofMillis(10);
        List<Long> beats = new ArrayList<>();
        long[] freeAt = {0};
        Handle interval = test.call(() -> {
            Handle handle = test.loop().setInterval(period, () -> {
                beats.add(System.nanoTime());
                fired.release();
            });
            keepBusy(period.multipliedBy(10));
            freeAt[0] = System.nanoTime();
            return handle;
        });
        fired.acquire(4);
        test.run(interval::cancel);

        // The first beat is the late one and the second may follow closely; the rest keep the period.
        assertThat(beats.get(3) - freeAt[0]).isGreaterThanOrEqualTo(2 * period.toNanos());
    }

    @Test
    void cancelIsTrueOnlyForTheCallThatStoppedTheTimer() throws Exception {
        Handle waiting = test.loop().setTimeout(Duration.ofDays(1), () -> {});
        Handle done = test.loop().setTimeout(Duration.ZERO, fired::release);
        fired.acquire();

        assertThat(List.of(waiting.cancel(), waiting.cancel(), done.cancel())).containsExactly(true, false, false);
    }

    @Test
    void t3_aTimerCancelledFromAnotherThreadEitherFiresOrIsCancelled() throws Exception {
        int rounds = 5_000;
        int cancelled = 0;
        for (int round = 0; round < rounds; round++) {
            Handle timer = test.loop().setTimeout(Duration.ZERO, fired::release);
            keepBusy(Duration.ofNanos(round % 50 * 1_000L));
            cancelled += timer.cancel() ? 1 : 0;
        }
        CountDownLatch last = new CountDownLatch(1);
        test.loop().setTimeout(ofMillis(1), last::countDown);
        last.await();
        assertThat(fired.availablePermits() + cancelled).isEqualTo(rounds);
    }

    @Test
    void statsCountTimersUntilTheyAreCancelled() throws Exception {
        Handle timeout = test.call(() -> test.loop().setTimeout(Duration.ofDays(1), () -> {}));
        Handle interval = test.call(() -> test.loop().setInterval(Duration.ofDays(1), () -> {}));
        assertThat(test.loop().stats().timers()).isEqualTo(2);
        test.run(timeout::cancel);
        assertThat(test.loop().stats().timers()).isOne();
        test.run(interval::cancel);
        assertThat(test.loop().stats().timers()).isZero();
    }

    @Test
    void aCancelledTimerLetsGoOfItsTaskLongBeforeItsDeadline() throws Exception {
        WeakReference<Runnable> task = test.call(() -> {
            Runnable release = fired::release;
            test.loop().setTimeout(Duration.ofDays(1), release).cancel();
            return new WeakReference<>(release);
        });
        eventually().untilAsserted(() -> {
            System.gc();
            assertThat(task.get()).isNull();
        });
    }

    private static void keepBusy(Duration time) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < time.toNanos()) {
            Thread.onSpinWait();
        }
    }
}
