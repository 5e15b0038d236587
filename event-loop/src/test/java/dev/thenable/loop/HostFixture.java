package dev.thenable.loop;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.LoopExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Hosts for the tests of hosted loops. Each is shut down after its loops have been checked and closed. */
abstract class HostFixture {
    static final Duration HOUR = Duration.ofHours(1);
    static final Duration MOMENT = Duration.ofMillis(1);

    private final List<ExecutorService> hosts = new ArrayList<>();

    @RegisterExtension
    @Order(1)
    final AfterEachCallback shutDownHosts = context -> hosts.forEach(ExecutorService::shutdownNow);

    @RegisterExtension
    @Order(2)
    final LoopExtension test = LoopExtension.realTime();

    final ExecutorService host = owned(Executors.newSingleThreadExecutor());

    /** Runs its tasks only when the test says so, until it is released to an executor. */
    static final class SteppedHost implements Executor {
        final Queue<Runnable> queued = new ConcurrentLinkedQueue<>();
        private Executor released;

        @Override
        public synchronized void execute(Runnable task) {
            if (released == null) {
                queued.add(task);
            } else {
                released.execute(task);
            }
        }

        void step() {
            assertThat(queued).as("turns queued").hasSize(1);
            queued.remove().run();
        }

        void stepUntilIdle() {
            while (!queued.isEmpty()) {
                step();
            }
        }

        synchronized void releaseTo(Executor executor) {
            released = executor;
            queued.forEach(executor::execute);
        }
    }

    <T extends ExecutorService> T owned(T executor) {
        hosts.add(executor);
        return executor;
    }

    EventLoop loopOn(Executor executor) {
        return test.newLoop(EventLoop.builder().host(executor));
    }

    static <T> T on(Executor executor, Callable<T> code) throws Exception {
        FutureTask<T> task = new FutureTask<>(code);
        executor.execute(task);
        return task.get(20, SECONDS);
    }

    /** Returns once one of the executor's threads is held, which it is until the result is counted down. */
    static CountDownLatch occupy(Executor executor) {
        var entered = new CountDownLatch(1);
        var release = new CountDownLatch(1);
        executor.execute(() -> {
            entered.countDown();
            try {
                release.await();
            } catch (InterruptedException shutDown) {
                Thread.currentThread().interrupt();
            }
        });
        eventually().until(() -> entered.getCount() == 0);
        return release;
    }

    static ConditionFactory eventually() {
        return Awaitility.await().pollInSameThread().pollInterval(MOMENT).atMost(Duration.ofSeconds(20));
    }
}
