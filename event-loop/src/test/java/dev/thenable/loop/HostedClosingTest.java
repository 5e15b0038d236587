package dev.thenable.loop;

import static dev.thenable.testing.FullClose.closeFully;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How a hosted loop closes, and what it does with a host that refuses or runs tasks in the caller (H4, H5). */
class HostedClosingTest extends HostFixture {
    private final AtomicInteger runs = new AtomicInteger();

    @Test
    void h4_closingOffTheHostWaitsAndLeavesTheHostRunning() throws Exception {
        EventLoop loop = loopOn(host);
        loop.setTimeout(HOUR, () -> {});
        loop.execute(runs::incrementAndGet);

        closeFully(loop);

        assertThat(runs).hasValue(1);
        assertThat(loop.stats().timers()).isZero();
        assertThat(on(host, () -> "running")).isEqualTo("running");
    }

    @Test
    void h4_closingGracefullyOffTheHostSaysWhetherWorkWasCutShort() {
        EventLoop soonDone = loopOn(host);
        EventLoop busy = loopOn(host);
        soonDone.setTimeout(Duration.ofMillis(30), runs::incrementAndGet);
        busy.setTimeout(HOUR, runs::incrementAndGet);

        assertThat(closeFully(soonDone, HOUR)).isTrue();
        assertThat(closeFully(busy, Duration.ofMillis(30))).isFalse();
        assertThat(runs).hasValue(1);
    }

    @Test
    void h4_closingOnTheHostsThreadReturnsAndTheLoopThenCloses() throws Exception {
        EventLoop closed = loopOn(host);
        EventLoop drained = loopOn(host);
        on(closed, () -> closed.setTimeout(HOUR, runs::incrementAndGet));
        Handle work = on(drained, drained::hold);

        assertThat(on(host, () -> {
                    closed.close();
                    return drained.closeGracefully(HOUR);
                }))
                .isFalse();

        eventually().until(() -> closed.stats().timers() == 0);
        assertThat(on(drained, () -> "still open")).isEqualTo("still open");
        work.cancel();
        eventually().untilAsserted(() -> assertRefuses(drained));
    }

    @Test
    void h4_loopsThatNeverRanCanBeClosedOnTheHostsThread() throws Exception {
        List<EventLoop> loops = Stream.generate(() -> loopOn(host)).limit(100).toList();

        on(host, () -> {
            loops.forEach(EventLoop::close);
            return null;
        });

        loops.forEach(HostedClosingTest::assertRefuses);
    }

    @Test
    void h4_aLoopCanCloseItselfAndAnotherOfItsHost() throws Exception {
        EventLoop loop = loopOn(host);
        EventLoop other = loopOn(host);
        on(other, () -> null);

        assertThat(on(loop, () -> other.closeGracefully(HOUR) || loop.closeGracefully(HOUR)))
                .isFalse();

        assertThat(closeFully(loop, HOUR)).isTrue();
        assertThat(closeFully(other, HOUR)).isTrue();
    }

    @Test
    void h4_aLoopDoesNotWaitForAnotherOfItsPoolWhicheverThreadServesThat() throws Exception {
        ExecutorService pool = owned(Executors.newFixedThreadPool(2));
        EventLoop other = loopOn(pool);
        Handle work = other.hold();

        try {
            assertThat(on(loopOn(pool), () -> other.closeGracefully(HOUR))).isFalse();
        } finally {
            work.cancel();
        }
        assertThat(closeFully(other, HOUR)).isTrue();
    }

    @Test
    void h4_aLoopCanCloseTheLoopThatHostsIt() throws Exception {
        EventLoop guest = loopOn(test.loop());

        assertThat(on(guest, () -> test.loop().closeGracefully(HOUR))).isFalse();

        assertThat(closeFully(test.loop(), HOUR)).isTrue();
        assertRefuses(guest);
    }

    @Test
    void h4_theHandlerOfAStallCanCloseTheStalledLoop() {
        EventLoop loop = EventLoop.builder()
                .host(host)
                .stallThreshold(Duration.ofMillis(200))
                .build();
        var returned = new CompletableFuture<Boolean>();
        loop.setErrorHandler(stall -> returned.complete(loop.closeGracefully(Duration.ZERO)));
        CountDownLatch release = occupy(loop);

        try {
            assertThat(returned).succeedsWithin(20, SECONDS).isEqualTo(false);
        } finally {
            release.countDown();
        }
        assertRefuses(loop);
    }

    @Test
    void h4_aLoopClosesAfterItsHostWasShutDown() throws Exception {
        EventLoop loop = loopOn(host);
        on(loop, () -> loop.setTimeout(HOUR, () -> {}));
        host.shutdown();

        closeFully(loop);

        assertThat(loop.stats().timers()).isZero();
    }

    @Test
    void h5_aTaskThatFindsTheHostShutDownIsRefusedAndNeverRuns() {
        EventLoop loop = loopOn(host);
        host.shutdown();

        assertThatThrownBy(() -> loop.execute(runs::incrementAndGet))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContaining("its host has shut down")
                .cause()
                .isInstanceOf(RejectedExecutionException.class);

        closeFully(loop);
        assertThat(runs).hasValue(0);
    }

    @Test
    void h5_aTimerThatFindsTheHostShutDownClosesTheLoop() throws Exception {
        EventLoop loop = loopOn(host);
        on(loop, () -> {
            loop.setTimeout(HOUR, () -> {});
            return loop.setInterval(Duration.ofMillis(50), () -> {});
        });

        host.shutdown();

        eventually().until(() -> loop.stats().timers() == 0);
        assertRefuses(loop);
    }

    @Test
    void h5_aTurnDroppedByShutdownNowClosesTheLoopWhateverItsStallThreshold() {
        EventLoop loop = EventLoop.builder().host(host).stallThreshold(HOUR).build();
        occupy(host);
        loop.execute(runs::incrementAndGet);

        assertThat(host.shutdownNow()).hasSize(1);

        eventually().until(() -> runs.get() == 1);
        assertRefuses(loop);
    }

    @Test
    void h5_aHostThatRunsTasksInTheCallerDoesSoForExecuteAlone() throws Exception {
        EventLoop loop = loopOn(Runnable::run);
        var timer = new CompletableFuture<Thread>();

        assertThat(on(loop, Thread::currentThread)).isSameAs(Thread.currentThread());
        assertThat(loop.inLoop()).isFalse();
        loop.setTimeout(MOMENT, () -> timer.complete(Thread.currentThread()));

        assertThat(timer.get(20, SECONDS).getName()).isEqualTo("thenable-host-stand-in");
        assertThat(closeFully(loop, HOUR)).isTrue();
    }

    @Test
    void h5_turnsThatRunInTheCallerDoNotGrowItsStack() {
        EventLoop loop = loopOn(Runnable::run);

        countTo(100_000, loop);

        assertThat(runs).hasValue(100_000);
    }

    private void countTo(int limit, EventLoop loop) {
        loop.execute(() -> {
            if (runs.incrementAndGet() < limit) {
                countTo(limit, loop);
            }
        });
    }

    @Test
    void h5_aLoopNeverRunsInsideAnotherThatSendsItATask() throws Exception {
        EventLoop loop = loopOn(Runnable::run);
        var ranOn = new CompletableFuture<Thread>();

        test.run(() -> loop.execute(() -> ranOn.complete(Thread.currentThread())));

        assertThat(ranOn.get(20, SECONDS)).isNotSameAs(test.call(Thread::currentThread));
    }

    @Test
    void h5_aFullPoolWithCallerRunsPolicyKeepsTheLoopOpen() throws Exception {
        var pool = owned(new ThreadPoolExecutor(
                1, 1, 0, SECONDS, new SynchronousQueue<>(), new ThreadPoolExecutor.CallerRunsPolicy()));
        EventLoop loop = loopOn(pool);
        CountDownLatch release = occupy(pool);

        assertThat(on(loop, Thread::currentThread)).isSameAs(Thread.currentThread());
        loop.setTimeout(MOMENT, runs::incrementAndGet);
        eventually().until(() -> runs.get() == 1);

        release.countDown();
        assertThat(closeFully(loop, HOUR)).isTrue();
    }

    private static void assertRefuses(EventLoop loop) {
        assertThatThrownBy(() -> loop.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
    }
}
