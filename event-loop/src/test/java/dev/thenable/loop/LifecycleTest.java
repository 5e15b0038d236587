package dev.thenable.loop;

import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.Patience.PATIENCE;
import static dev.thenable.testing.Patience.eventually;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.testing.LoopExtension;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag(LoopExtension.HOSTED_TOO)
class LifecycleTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<String> log = new ArrayList<>();

    @Test
    void currentIsTheRunningLoopAndElsewhereTheSharedOne() throws Exception {
        EventLoop other = test.newLoop(EventLoop.builder());
        assertThat(test.call(EventLoop::current)).isSameAs(test.loop());
        assertThat(test.call(test.loop()::inLoop)).isTrue();
        assertThat(test.call(other::inLoop)).isFalse();
        assertThat(test.loop().inLoop()).isFalse();
        assertThat(EventLoop.current()).isSameAs(EventLoop.shared());
    }

    @Test
    void theSharedLoopIsADaemonThatClosingLeavesRunning() {
        EventLoop.shared().close();
        Thread thread = supplyAsync(Thread::currentThread, EventLoop.shared()).join();
        assertThat(thread.isDaemon()).isTrue();
        assertThat(thread.getName()).startsWith("thenable-shared");
    }

    @Test
    void aLoopsThreadCarriesItsNameAndEndsWithIt() {
        Thread thread;
        try (EventLoop loop = EventLoop.builder().name("orders").build()) {
            thread = supplyAsync(Thread::currentThread, loop).join();
        }
        assertThat(thread.getName()).startsWith("orders");
        assertThat(thread.isAlive()).isFalse();
    }

    @Test
    void closeRunsQueuedTasksDropsTimersAndRefusesMore() throws Exception {
        EventLoop loop = test.loop();
        test.call(() -> {
            loop.setTimeout(Duration.ofDays(1), () -> log.add("timer"));
            loop.execute(() -> loop.queueMicrotask(() -> log.add("queued")));
            loop.close();
            return log.add("close returned on the loop");
        });
        closeFully(loop);

        assertThat(log).containsExactly("close returned on the loop", "queued");
        assertThat(loop.stats().timers()).isZero();
        assertThatThrownBy(() -> loop.execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContaining("closed");
    }

    @Test
    void t3_aTaskThatRacesCloseIsEitherRunOrRefused() throws Exception {
        for (int round = 0; round < 100; round++) {
            EventLoop loop = EventLoop.create();
            AtomicInteger owed = new AtomicInteger();
            CountDownLatch producing = new CountDownLatch(1);
            Thread producer = new Thread(() -> {
                try {
                    for (int i = 0; i < 20_000; i++) {
                        loop.execute(owed::decrementAndGet);
                        owed.incrementAndGet();
                        producing.countDown();
                    }
                } catch (RejectedExecutionException closed) {
                    // A refused task is not owed.
                }
            });
            producer.start();
            producing.await();
            loop.close();
            producer.join();
            assertThat(owed).hasValue(0);
        }
    }

    @ParameterizedTest(name = "timer pending: {0}, interrupt flag left set: {1}")
    @CsvSource({"false, false", "true, false", "false, true", "true, true"})
    @SuppressWarnings("deprecation") // Thread.threadId() needs Java 19.
    void anIdleLoopUsesNoCpu(boolean timerPending, boolean interrupted) throws Exception {
        Thread loopThread = test.call(() -> {
            if (timerPending) {
                test.loop().setTimeout(Duration.ofDays(1), () -> {});
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            return Thread.currentThread();
        });
        long thread = loopThread.getId();
        // The rest of the turn may load classes, and is not idleness.
        eventually().until(() -> loopThread.getState() != Thread.State.RUNNABLE);
        long before = ManagementFactory.getThreadMXBean().getThreadCpuTime(thread);
        Thread.sleep(150); // The window that is measured.
        long used = ManagementFactory.getThreadMXBean().getThreadCpuTime(thread) - before;

        assertThat(before).isPositive();
        assertThat(Duration.ofNanos(used)).isLessThan(Duration.ofMillis(15));
        assertThat(test.call(Thread::interrupted)).isFalse();
        test.loop().close();
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    void closeGracefullyReturnsAsSoonAsTheLastHoldIsReleased() throws Exception {
        Thread loopThread = test.call(Thread::currentThread);
        Handle hold = test.loop().hold();
        FutureTask<Boolean> closed = new FutureTask<>(() -> test.loop().closeGracefully(Duration.ofHours(1)));
        new Thread(closed).start();
        // Only the grace gives this loop a time to wake at.
        eventually().until(() -> loopThread.getState() == Thread.State.TIMED_WAITING);

        hold.cancel();

        assertThat(closed.get(20, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void closeGracefullyIsTrueForTheSharedLoopAndFalseWhereItCannotWait() throws Exception {
        assertThat(EventLoop.shared().closeGracefully(PATIENCE)).isTrue();
        long start = System.nanoTime();
        if (!EventLoop.shared().closeGracefully(Duration.ZERO)) {
            assertThat(Duration.ofNanos(System.nanoTime() - start))
                    .as("the silence after which the shared loop is taken to be busy")
                    .isGreaterThanOrEqualTo(Duration.ofMillis(250));
        }
        assertThat(test.call(() -> test.loop().closeGracefully(Duration.ofHours(1))))
                .isFalse();
    }

    @Test
    void aLoopNamesItselfInItsErrors() {
        EventLoop loop = EventLoop.builder().name("orders").build();
        loop.close();
        assertThat(loop).hasToString("EventLoop[orders]");
        assertThatThrownBy(() -> loop.setTimeout(Duration.ZERO, () -> {}))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContaining("orders");
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    void l1_closeOnAnInterruptedThreadStillWaitsAndKeepsTheFlag() throws Exception {
        Thread loopThread = test.call(Thread::currentThread);
        Thread closer = Thread.currentThread();
        test.loop().execute(() -> eventually().until(() -> closer.getState() == Thread.State.WAITING));
        closer.interrupt();
        test.loop().close();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(loopThread.isAlive()).isFalse();
    }
}
