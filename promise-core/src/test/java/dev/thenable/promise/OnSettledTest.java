package dev.thenable.promise;

import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import dev.thenable.testing.LoopExtension;
import io.vavr.control.Try;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Where, and in which order, the callbacks of {@code onSettled} run. */
class OnSettledTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final ExecutorService pool = Executors.newSingleThreadExecutor(task -> new Thread(task, "own-pool"));
    private final Resolver<String> source = Promise.resolver();
    private final Queue<Object> log = new ConcurrentLinkedQueue<>();
    private final AsyncLocal<String> request = AsyncLocal.create();
    private final IOException boom = new IOException("boom");

    @AfterEach
    void stopPool() {
        pool.shutdownNow();
    }

    private void assertLogBecomes(Object... expected) {
        eventually().until(() -> log.size() >= expected.length);
        assertThat(log).containsExactly(expected);
    }

    private void logOutcome(Object value, Throwable error) {
        log.add(error == null ? value : error);
    }

    @Test
    void b1_aBurstOfCallbacksAndFuturesRunsOneAtATimeInTheOrderOfSettlingOnAFewThreads() {
        int count = 5_000;
        long threadsBefore = ManagementFactory.getThreadMXBean().getTotalStartedThreadCount();
        var running = new AtomicInteger();
        var mostAtOnce = new AtomicInteger();
        BiConsumer<Integer, Throwable> callback = (value, error) -> {
            mostAtOnce.accumulateAndGet(running.incrementAndGet(), Math::max);
            log.add(value);
            running.decrementAndGet();
        };
        List<Resolver<Integer>> replies =
                Stream.generate(Promise::<Integer>resolver).limit(count).toList();
        for (int i = 0; i < count; i += 2) {
            replies.get(i).promise().onSettled(callback::accept);
            var unused = replies.get(i + 1).promise().toCompletableFuture().whenComplete(callback);
        }
        List<Integer> order = new ArrayList<>(IntStream.range(0, count).boxed().toList());
        Collections.shuffle(order, new Random(1));
        order.forEach(i -> replies.get(i).resolve(i));

        eventually().until(() -> log.size() == count);
        assertThat(List.copyOf(log)).isEqualTo(order);
        assertThat(mostAtOnce).hasValue(1);
        assertThat(ManagementFactory.getThreadMXBean().getTotalStartedThreadCount() - threadsBefore)
                .isLessThan(20);
    }

    @Test
    void b1_theRestGoOnInOrderWhileOneWaitsForThem() {
        var restHaveRun = new Semaphore(0);
        source.promise().onSettled((value, error) -> {
            restHaveRun.acquireUninterruptibly();
            log.add("waited");
        });
        source.promise().onSettled((value, error) -> log.add(1));
        source.promise().onSettled((value, error) -> log.add(2));
        source.promise().onSettled((value, error) -> restHaveRun.release());
        source.resolve("value");
        assertLogBecomes(1, 2, "waited");
    }

    @Test
    void b1_oneThatWaitsInASystemCallHoldsUpNoLaterOne() throws Exception {
        Pipe pipe = Pipe.open();
        try (var in = pipe.source();
                var out = pipe.sink()) {
            source.promise()
                    .onSettled((value, error) -> log.add(
                            Try.of(() -> in.read(ByteBuffer.allocate(1))).get()));
            source.resolve("value");
            Promise.resolve("later").onSettled(this::logOutcome);
            assertLogBecomes("later");

            out.write(ByteBuffer.allocate(1));
            assertLogBecomes("later", 1);
        }
    }

    @Test
    void b1_oneThatSpinsForALaterOneIsNotLeftSpinning() {
        var laterHasRun = new CountDownLatch(1);
        source.promise().onSettled((value, error) -> {
            while (laterHasRun.getCount() > 0 && !pool.isShutdown()) {
                Thread.onSpinWait();
            }
            log.add("spun");
        });
        source.promise().onSettled((value, error) -> laterHasRun.countDown());
        source.resolve("value");
        assertLogBecomes("spun");
    }

    @Test
    void b1_aCallbackMayJoinAPromiseOfTheSharedLoop() {
        source.promise()
                .map(String::length)
                .onSettled((length, error) ->
                        log.add(Promise.sleep(ofMillis(1)).map(slept -> length).join()));
        source.resolve("value");
        assertLogBecomes(5);
    }

    @Test
    void b1_e4_aThrowIsReportedAndNeitherItNorAnInterruptReachesTheNextCallback() throws Exception {
        var thrown = new AssertionError("thrown");
        // Attached on the test's loop to have the report there. It runs in line with the next one.
        test.run(() -> source.promise()
                .onSettled(
                        (value, error) -> {
                            Thread.currentThread().interrupt();
                            throw thrown;
                        },
                        Runnable::run));
        source.promise()
                .onSettled((value, error) -> log.add(Thread.currentThread().isInterrupted()), Runnable::run);
        source.resolve("value");

        assertLogBecomes(false);
        assertThat(test.takeReport()).isSameAs(thrown);
    }

    @Test
    void b1_t5_aCallbackSeesTheContextOfItsCallAndNeverThatOfTheSettler() {
        Callback<String> logRequest = (value, error) -> log.add(String.valueOf(request.get()));
        request.runWith("caller", () -> source.promise().onSettled(logRequest));
        source.promise().onSettled(logRequest);
        request.runWith("settler", () -> source.resolve("value"));
        assertLogBecomes("caller", "null");
    }

    @Test
    void b1_t5_thatHoldsForAnExecutorThatCarriesContextToo() {
        Callback<String> logRequest = (value, error) -> log.add(String.valueOf(request.get()));
        Executor carrying = task -> test.loop().execute(task);
        request.runWith("caller", () -> source.promise().onSettled(logRequest, carrying));
        source.promise().onSettled(logRequest, carrying);
        request.runWith("settler", () -> source.resolve("value"));
        assertLogBecomes("caller", "null");
    }

    @Test
    void b1_t4_aCallbackAttachedWhileThePromiseIsSettlingOvertakesNoEarlierOne() throws Exception {
        var settling = new CountDownLatch(1);
        var mayGoOn = new Semaphore(0);
        source.promise().onSettled((value, error) -> {}, task -> {
            settling.countDown();
            mayGoOn.acquireUninterruptibly();
            pool.execute(task);
        });
        source.promise().onSettled((value, error) -> log.add("early"));
        pool.execute(() -> source.resolve("value"));
        assertThat(settling.await(20, SECONDS)).isTrue();
        source.promise().onSettled((value, error) -> log.add("late"));
        mayGoOn.release();
        assertLogBecomes("early", "late");
    }

    @Test
    void b1_anExecutorRunsTheCallbackWhateverTheOutcome() {
        Callback<Object> callback = (value, error) ->
                log.add(Thread.currentThread().getName() + " " + (error == null ? value : error.getClass()));
        Promise<Void> cancelled = Promise.sleep(ofHours(1));
        Promise.resolve("value").onSettled(callback, pool);
        Promise.reject(boom).onSettled(callback, pool);
        cancelled.onSettled(callback, pool);
        cancelled.cancel();
        source.promise().timeout(ofMillis(1)).onSettled(callback, pool);

        assertLogBecomes(
                "own-pool value",
                "own-pool " + IOException.class,
                "own-pool " + CancellationException.class,
                "own-pool " + TimeoutException.class);
    }

    @Test
    void b1_t2_anExecutorThatRunsOnTheCallerRunsItNeitherInThisCallNorInTheSettlingOne() {
        Thread caller = Thread.currentThread();
        Callback<String> callback = (value, error) -> log.add(Thread.currentThread() == caller);
        source.promise().onSettled(callback, Runnable::run);
        source.resolve("value");
        source.promise().onSettled(callback, Runnable::run);
        assertLogBecomes(false, false);
    }

    @Test
    void b1_l2_aLoopAsTheExecutorRunsItThereOrOnTheSharedLoopOnceClosed() {
        Resolver<String> late = Promise.resolver();
        Callback<String> callback = (value, error) -> log.add(EventLoop.current());
        source.promise().onSettled(callback, test.loop());
        late.promise().onSettled(callback, test.loop());
        source.resolve("value");
        assertLogBecomes(test.loop());

        test.loop().close();
        late.resolve("late");
        assertLogBecomes(test.loop(), EventLoop.shared());
    }

    @Test
    void b1_e3_aRefusalGoesToTheCallbackAndThePromisesOwnErrorIsReported() throws Exception {
        pool.shutdown();
        test.run(() -> Promise.reject(boom).onSettled((value, error) -> log.add(error.getClass()), pool));

        assertThat(test.loop().closeGracefully(ofSeconds(20))).isTrue();
        assertThat(log).containsExactly(RejectedExecutionException.class);
        assertThat(test.takeReport()).cause().isSameAs(boom);
    }

    @Test
    void b1_anExecutorThatThrowsAndRunsTheTaskAllTheSameCallsBackOnce() {
        var refusal = new RejectedExecutionException("no thread");
        var kept = new CompletableFuture<Runnable>();
        Promise.resolve("value").onSettled(this::logOutcome, task -> {
            kept.complete(task);
            throw refusal;
        });
        assertLogBecomes(refusal);
        kept.join().run();
        assertThat(log).containsExactly(refusal);
    }

    @Test
    void b1_c5_aValueThatARefusalKeptFromTheCallbackIsGivenBack() {
        pool.shutdown();
        source.promise().onSettled((value, error) -> log.add(error.getClass()), pool);
        source.handOver("value", log::add);
        eventually().until(() -> log.size() == 2);
        assertThat(log).containsExactlyInAnyOrder("value", RejectedExecutionException.class);
    }

    @Test
    void b1_l1_e4_theCallersLoopWaitsForACallbackOnAnExecutorAndHearsItsThrow() throws Exception {
        var thrown = new IllegalStateException("thrown");
        test.run(() -> Promise.sleep(ofMillis(5))
                .onSettled(
                        (value, error) -> {
                            log.add("ran");
                            throw thrown;
                        },
                        pool));

        assertThat(test.loop().closeGracefully(ofSeconds(20))).isTrue();
        assertThat(log).containsExactly("ran");
        assertThat(test.takeReport()).isSameAs(thrown);
    }
}
