package dev.thenable.loop;

import static dev.thenable.testing.FullClose.closeFully;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A host that refuses turns, and has not shut down (H5). */
class FullHostTest extends HostFixture {
    private final RejectedExecutionException refusal = new RejectedExecutionException("full");
    private final AtomicInteger refusals = new AtomicInteger();
    private final List<String> ran = new CopyOnWriteArrayList<>();
    private volatile boolean full = true;

    private final Executor sometimesFull = turn -> {
        if (full) {
            refusals.incrementAndGet();
            throw refusal;
        }
        host.execute(turn);
    };

    private ThreadPoolExecutor poolWithOneSlot() {
        return owned(new ThreadPoolExecutor(1, 1, 0, SECONDS, new ArrayBlockingQueue<>(1), (task, pool) -> {
            refusals.incrementAndGet();
            throw refusal;
        }));
    }

    private void awaitRefusals(int more) {
        int wanted = refusals.get() + more;
        eventually().until(() -> refusals.get() >= wanted);
    }

    @Test
    void h5_tasksAndTimersRunInOrderOnThePoolOnceItHasRoom() throws Exception {
        ThreadPoolExecutor pool = poolWithOneSlot();
        EventLoop loop = loopOn(pool);
        CountDownLatch release = occupy(pool);
        pool.execute(() -> {});
        var timer = new CompletableFuture<Thread>();

        loop.execute(() -> ran.add("first"));
        awaitRefusals(3);
        loop.execute(() -> ran.add("second"));
        loop.setTimeout(MOMENT, () -> timer.complete(Thread.currentThread()));
        assertThat(ran).isEmpty();
        release.countDown();

        assertThat(timer.get(20, SECONDS).getName()).startsWith("pool-");
        assertThat(ran).containsExactly("first", "second");
    }

    @Test
    void h5_anIntervalOutlivesARefusal() throws Exception {
        full = false;
        EventLoop loop = loopOn(sometimesFull);
        var ticks = new AtomicInteger();
        Handle interval = on(loop, () -> loop.setInterval(MOMENT, ticks::incrementAndGet));

        full = true;
        awaitRefusals(3);
        int before = ticks.get();
        full = false;

        eventually().until(() -> ticks.get() > before + 1);
        interval.cancel();
    }

    @Test
    void h5_eachLongRefusalIsReportedOnce() {
        List<Throwable> reports = new CopyOnWriteArrayList<>();
        try (EventLoop loop = EventLoop.builder()
                .host(sometimesFull)
                .stallThreshold(Duration.ofMillis(40))
                .build()) {
            loop.setErrorHandler(error -> {
                if (!(error instanceof LoopStalledException)) { // a busy machine may stall any turn for this long
                    reports.add(error);
                }
            });
            for (int round = 1; round <= 2; round++) {
                int rounds = round;
                full = true;
                loop.execute(() -> ran.add("task"));
                eventually().until(() -> reports.size() >= rounds);
                awaitRefusals(2);
                full = false;
                eventually().until(() -> ran.size() == rounds);
            }
        }

        assertThat(reports)
                .hasSize(2)
                .allSatisfy(report -> assertThat(report)
                        .isInstanceOf(RejectedExecutionException.class)
                        .hasMessageContaining("has refused to run it for over 40 ms")
                        .hasCauseReference(refusal));
    }

    @Test
    void h5_closeEndsOnAHostThatRefusesForEverAndRunsWhatWasAccepted() {
        EventLoop loop = loopOn(sometimesFull);
        loop.setTimeout(HOUR, () -> {});
        loop.execute(() -> ran.add("task"));
        awaitRefusals(3);

        closeFully(loop);

        assertThat(ran).containsExactly("task");
        assertThat(loop.stats().timers()).isZero();
        assertThatThrownBy(() -> loop.execute(() -> {})).hasMessageContaining("Send work before close()");
    }

    @Test
    void h5_aGracefulCloseGoesOnAskingUntilItsGraceIsOver() throws Exception {
        EventLoop served = loopOn(sometimesFull);
        var ranOn = new CompletableFuture<Thread>();
        served.execute(() -> ranOn.complete(Thread.currentThread()));

        assertThat(served.closeGracefully(HOUR)).as("closed within H4's second").isFalse();
        full = false;

        assertThat(ranOn.get(20, SECONDS)).isSameAs(on(host, Thread::currentThread));
        assertThat(closeFully(served, HOUR)).isTrue();

        full = true;
        EventLoop neverServed = loopOn(sometimesFull);
        neverServed.setTimeout(HOUR, () -> {});

        assertThat(closeFully(neverServed, Duration.ofMillis(30))).isFalse();
        assertThat(neverServed.stats().timers()).isZero();
    }

    @Test
    void h5_aFullPoolThatThenShutsDownClosesTheLoop() {
        ThreadPoolExecutor pool = poolWithOneSlot();
        EventLoop loop = loopOn(pool);
        occupy(pool);
        pool.execute(() -> {});
        loop.execute(() -> ran.add("task"));
        awaitRefusals(2);

        pool.shutdown();

        eventually().until(() -> ran.contains("task"));
        assertThatThrownBy(() -> loop.execute(() -> {})).hasMessageContaining("its host has shut down");
    }

    @Test
    void h5_aLoopWhoseQueueIsFullIsAskedAgainByItsGuest() throws Exception {
        EventLoop outer = test.newLoop(EventLoop.builder().maxQueuedTasks(1));
        EventLoop guest = loopOn(outer);
        CountDownLatch release = occupy(outer);
        outer.execute(() -> {});
        var onOuter = new CompletableFuture<Thread>();

        guest.execute(() -> onOuter.complete(Thread.currentThread()));
        release.countDown();

        assertThat(onOuter.get(20, SECONDS).getName()).startsWith("test-");
    }
}
