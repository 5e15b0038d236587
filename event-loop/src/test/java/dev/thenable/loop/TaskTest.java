package dev.thenable.loop;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.testing.LoopExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(LoopExtension.HOSTED_TOO)
class TaskTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<String> log = new ArrayList<>();

    @Test
    void o1_microtasksDrainAfterEachTask() throws Exception {
        EventLoop loop = test.loop();
        test.run(() -> {
            loop.execute(() -> {
                loop.queueMicrotask(() -> log.add("micro-of-task1"));
                log.add("task1");
            });
            loop.execute(() -> log.add("task2"));
            loop.queueMicrotask(() -> {
                loop.queueMicrotask(() -> log.add("nested"));
                log.add("micro1");
            });
            loop.queueMicrotask(() -> log.add("micro2"));
            log.add("sync");
        });
        assertThat(log).containsExactly("sync", "micro1", "micro2", "nested", "task1", "micro-of-task1", "task2");
    }

    @Test
    void o1_tasksFromTheLoopAndFromOutsideShareOneOrder() throws Exception {
        EventLoop loop = test.loop();
        test.run(() -> {
            loop.execute(() -> log.add("inside1"));
            CompletableFuture.runAsync(() -> loop.execute(() -> log.add("outside")))
                    .join();
            loop.execute(() -> log.add("inside2"));
        });
        assertThat(log).containsExactly("inside1", "outside", "inside2");
    }

    @Test
    void t1_tasksFromManyThreadsNeedNoLockAndKeepEachThreadsOrder() throws Exception {
        EventLoop loop = test.loop();
        int each = 20_000;
        List<Integer> seen = new ArrayList<>();
        List<Thread> producers = IntStream.range(0, 4)
                .mapToObj(id -> new Thread(() ->
                        IntStream.range(id * each, (id + 1) * each).forEach(n -> loop.execute(() -> seen.add(n)))))
                .toList();
        producers.forEach(Thread::start);
        for (Thread producer : producers) {
            producer.join();
        }

        assertThat(test.call(seen::size)).isEqualTo(4 * each);
        assertThat(IntStream.range(0, 4))
                .allSatisfy(id ->
                        assertThat(seen.stream().filter(n -> n / each == id)).isSorted());
    }

    @Test
    void t3_noWakeUpIsLostAsTheLoopFallsAsleep() throws Exception {
        Semaphore ran = new Semaphore(0);
        for (int round = 0; round < 3_000; round++) {
            if (round % 2 == 0) {
                test.loop().execute(ran::release);
            } else {
                test.loop().queueMicrotask(ran::release);
            }
            assertThat(ran.tryAcquire(10, SECONDS)).as("round %d ran", round).isTrue();
        }
    }

    @ParameterizedTest(name = "microtasks: {0}")
    @ValueSource(booleans = {true, false})
    void o3_aRunawayChainLetsATimerFire(boolean microtasks) throws Exception {
        EventLoop loop = test.loop();
        AtomicBoolean fired = new AtomicBoolean();
        Semaphore stopped = new Semaphore(0);
        Runnable spin = new Runnable() {
            @Override
            public void run() {
                if (fired.get()) {
                    stopped.release();
                } else if (microtasks) {
                    loop.queueMicrotask(this);
                } else {
                    loop.execute(this);
                }
            }
        };
        loop.execute(() -> {
            loop.setTimeout(Duration.ofMillis(10), () -> fired.set(true));
            spin.run();
        });
        assertThat(stopped.tryAcquire(10, SECONDS)).isTrue();
    }

    @Test
    void o3_aTaskGetsItsTurnAfterAHundredThousandMicrotasks() throws Exception {
        EventLoop loop = test.loop();
        int[] ran = {0};
        CompletableFuture<Integer> ranBeforeTask = new CompletableFuture<>();
        test.run(() -> {
            loop.execute(() -> ranBeforeTask.complete(ran[0]));
            IntStream.range(0, 150_000).forEach(i -> loop.queueMicrotask(() -> ran[0]++));
        });
        assertThat(ranBeforeTask).isCompletedWithValue(100_000);
        assertThat(test.call(() -> ran[0])).isEqualTo(150_000);
    }

    @Test
    void l3_aFullQueueRefusesTasksUntilItHasRoom() throws Exception {
        EventLoop small = test.newLoop(EventLoop.builder().maxQueuedTasks(3));
        Semaphore ran = new Semaphore(0);
        CompletableFuture<Void> gate = new CompletableFuture<>();
        small.execute(() -> {
            ran.release();
            gate.join();
        });
        ran.acquire();
        try {
            IntStream.range(0, 3).forEach(i -> small.execute(ran::release));
            assertThat(small.stats().queuedTasks()).isEqualTo(3);
            assertThatThrownBy(() -> small.execute(ran::release))
                    .isInstanceOf(RejectedExecutionException.class)
                    .hasMessageContaining("maxQueuedTasks");
        } finally {
            gate.complete(null);
        }
        ran.acquire(3);
        small.execute(ran::release);
        small.close();
        assertThat(ran.availablePermits()).isOne();
    }

    @Test
    void o1_aBurstOfMicrotasksKeepsItsOrderWhereverTheQueueStood() throws Exception {
        for (int before : new int[] {0, 1, 100, 255}) {
            EventLoop loop = test.newLoop(EventLoop.builder());
            List<Integer> order = new ArrayList<>();
            loop.execute(() -> IntStream.range(0, before).forEach(i -> loop.queueMicrotask(() -> {})));
            loop.execute(() -> IntStream.range(0, 1000).forEach(i -> loop.queueMicrotask(() -> order.add(i))));
            loop.close();
            assertThat(order).isEqualTo(IntStream.range(0, 1000).boxed().toList());
        }
    }

    @Test
    void anInterruptFlagThatAMicrotaskLeavesSetDoesNotReachTheNext() throws Exception {
        List<Boolean> seen = new ArrayList<>();
        test.run(() -> {
            test.loop().queueMicrotask(() -> Thread.currentThread().interrupt());
            test.loop().queueMicrotask(() -> seen.add(Thread.currentThread().isInterrupted()));
        });
        assertThat(seen).containsExactly(false);
    }
}
