package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Async.runScope;
import static dev.thenable.testing.Patience.PATIENCE;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.compute.Problem;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Work that never gets to run must still settle, and cancelled work must not be kept. */
class LostWorkTest {
    private static final int MAX_BLOCKING_THREADS = 512;

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final CountDownLatch gate = new CountDownLatch(1);
    private final List<WeakReference<Object>> tracked = new CopyOnWriteArrayList<>();

    @Test
    void e1_workThatAForkJoinPoolDropsAtShutdownIsRejected() throws Exception {
        var pool = new ForkJoinPool(1);
        assertRejectedByShutdown(
                pool,
                () -> List.of(
                        Promise.compute(() -> "ran", pool),
                        Promise.compute(Problem.range(0, 8, 1, (from, to) -> to - from, Integer::sum), pool),
                        Promise.blocking(() -> "ran", pool)));
    }

    @Test
    void e1_workThatAThreadPoolDropsAtShutdownIsRejected() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        assertRejectedByShutdown(
                pool, () -> List.of(Promise.blocking(() -> "ran", pool), Promise.blocking(() -> "ran", pool)));
    }

    @Test
    void anExecutorThatRefusesToSayWhetherItHasTerminatedCausesNoReport() throws Exception {
        var asked = new CountDownLatch(1);
        var managed = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>()) {
            @Override
            public boolean isTerminated() {
                asked.countDown();
                throw new IllegalStateException("the container manages this executor");
            }
        };
        try {
            Promise<String> queued = test.call(() -> {
                Promise.blocking(() -> asked.await(), managed);
                return Promise.blocking(() -> "ran", managed);
            });
            assertThat(queued.join()).isEqualTo("ran");
            test.loop().close();
            assertThat(test.takeReports()).isEmpty();
        } finally {
            managed.shutdownNow();
        }
    }

    @Test
    void anExecutorThatAsksEachFutureForItsResultGoesOn() throws Exception {
        var pool = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>()) {
            @Override
            protected void afterExecute(Runnable task, Throwable error) {
                if (task instanceof java.util.concurrent.Future<?> future) {
                    io.vavr.control.Try.of(future::get).get();
                }
            }
        };
        try {
            assertThat(Promise.blocking(() -> 1, pool)
                            .then(one -> Promise.blocking(() -> one + 1, pool))
                            .join())
                    .isEqualTo(2);
        } finally {
            pool.shutdown();
        }
    }

    private void assertRejectedByShutdown(ExecutorService pool, Callable<List<Promise<?>>> submit) throws Exception {
        var busy = new CountDownLatch(1);
        var free = new Semaphore(0);
        pool.execute(() -> {
            busy.countDown();
            free.acquireUninterruptibly();
        });
        busy.await();
        List<Promise<?>> queued = test.call(submit);
        queued.forEach(promise -> promise.onSettled((value, error) -> {}));
        pool.shutdownNow();
        free.release();

        assertThat(queued)
                .allSatisfy(promise -> assertThatThrownBy(promise.timeout(PATIENCE)::join)
                        .isInstanceOf(RejectedExecutionException.class));
        assertThat(test.loop().closeGracefully(ofSeconds(10)))
                .as("nothing still counts as pending")
                .isTrue();
    }

    @Test
    void blockingCallsPastTheThreadLimitWaitTheirTurnAndCancelledOnesAreLetGo() throws Exception {
        List<Promise<Integer>> calls = new ArrayList<>();
        try {
            test.run(() -> {
                IntStream.range(0, MAX_BLOCKING_THREADS + 50)
                        .forEach(index -> calls.add(Promise.blocking(() -> {
                            gate.await();
                            return index;
                        })));
                for (int i = 0; i < 200; i++) {
                    Object captured = track(new Object());
                    track(Promise.blocking(captured::toString)).cancel();
                }
            });
            assertCollected(400);
        } finally {
            gate.countDown();
        }

        assertThat(Promise.gather(calls).timeout(ofSeconds(20)).join())
                .isEqualTo(IntStream.range(0, calls.size()).boxed().toList());
    }

    @Test
    void a4_aLiveScopeDoesNotKeepTheErrorsOfChildrenThatHaveEnded() throws Exception {
        var reported = new CountDownLatch(200);
        test.loop().setErrorHandler(error -> reported.countDown());
        Resolver<Boolean> stop = Promise.resolver();
        Promise<Void> server = test.call(() -> runScope(scope -> {
            for (int i = 0; i < 200; i++) {
                scope.fork(this::wrapCancellation).cancel();
            }
            await(stop.promise());
        }));
        reported.await();
        try {
            assertCollected(200);
        } finally {
            stop.resolve(true);
            server.join();
        }
    }

    private void wrapCancellation() throws Exception {
        try {
            await(Promise.sleep(ofHours(1)));
        } catch (CancellationException cancelled) {
            throw track(new IOException("gave up", cancelled));
        }
    }

    private <T> T track(T object) {
        tracked.add(new WeakReference<>(object));
        return object;
    }

    /** A stack slot may keep the last few. */
    private void assertCollected(int count) {
        assertThat(tracked).hasSize(count);
        Awaitility.await().pollDelay(Duration.ZERO).atMost(ofSeconds(4)).untilAsserted(() -> {
            System.gc();
            assertThat(tracked.stream().filter(each -> each.get() != null).count())
                    .as("objects still held")
                    .isLessThan(5);
        });
    }
}
