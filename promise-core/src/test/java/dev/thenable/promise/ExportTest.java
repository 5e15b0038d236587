package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Where an exported future is completed, and what waiting for it does. */
class ExportTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final Resolver<String> source = Promise.resolver();
    private final IOException boom = new IOException("boom");

    /** A thread that waits in {@code join} may run the future's stages itself, so the stage tells where it ran. */
    private static CompletableFuture<Thread> threadThatCompletes(CompletableFuture<?> future) {
        var thread = new CompletableFuture<Thread>();
        var unused = future.handle((value, error) -> thread.complete(Thread.currentThread()));
        return thread;
    }

    @Test
    void b1_aFutureExportedOnALoopIsCompletedOnIt() throws Exception {
        var completer = test.call(() -> threadThatCompletes(source.promise().toCompletableFuture()));
        source.resolve("value");
        assertThat(completer.join()).isSameAs(test.call(Thread::currentThread));
    }

    @Test
    void b1_oneExportedElsewhereNeedsNoLoopAndNeverRunsInsideTheSettlingCall() throws Exception {
        var sharedMayGoOn = new Semaphore(0);
        var completer = threadThatCompletes(source.promise().toCompletableFuture());
        EventLoop.shared().execute(sharedMayGoOn::acquireUninterruptibly);
        try {
            test.run(() -> source.resolve("value"));
            assertThat(completer.get(20, SECONDS).getName()).startsWith("thenable-future-");
        } finally {
            sharedMayGoOn.release();
        }
    }

    @Test
    void b1_dependentsThatBlockHoldUpNoOtherFuture() {
        int count = 600; // more than blocking has threads
        var allRunning = new CountDownLatch(count);
        List<CompletableFuture<Boolean>> dependents = Stream.generate(() -> source.promise()
                        .toCompletableFuture()
                        .thenApply(value -> {
                            allRunning.countDown();
                            return Promise.blocking(() -> allRunning.await(20, SECONDS), Runnable::run)
                                    .join();
                        }))
                .limit(count)
                .toList();
        source.resolve("value");
        assertThat(dependents).allMatch(CompletableFuture::join);
    }

    @Test
    void b1_t5_anExecutorCompletesTheFutureEvenOfASettledPromise() throws Exception {
        ExecutorService completer = Executors.newSingleThreadExecutor();
        var mayRun = new Semaphore(0);
        AsyncLocal<String> request = AsyncLocal.create();
        try {
            Thread expected = completer.submit(Thread::currentThread).get();
            completer.execute(mayRun::acquireUninterruptibly);
            var settled = threadThatCompletes(Promise.resolve(1).toCompletableFuture(completer));
            var pending = request.callWith("r-1", () -> source.promise().toCompletableFuture(completer));
            var seen = new CompletableFuture<String>();
            var unused = pending.thenRun(() -> seen.complete(request.get()));
            var later = threadThatCompletes(pending);
            source.resolve("value");
            mayRun.release();

            assertThat(List.of(settled.join(), later.join())).containsOnly(expected);
            assertThat(seen.join()).isEqualTo("r-1");
        } finally {
            completer.shutdownNow();
        }
    }

    @Test
    void b1_t2_anExecutorThatRunsOnTheCallerStillDoesNotRunStagesInsideTheSettlingCall() {
        var completer = threadThatCompletes(source.promise().toCompletableFuture(Runnable::run));
        source.resolve("value");
        assertThat(completer.join()).isNotSameAs(Thread.currentThread());
    }

    @Test
    void b1_l2_aLoopAsTheExecutorCompletesOnItAndAfterItHasClosed() throws Exception {
        Resolver<String> late = Promise.resolver();
        var completer = threadThatCompletes(source.promise().toCompletableFuture(test.loop()));
        CompletableFuture<String> afterClose = late.promise().toCompletableFuture(test.loop());
        source.resolve("value");
        assertThat(completer.join()).isSameAs(test.call(Thread::currentThread));

        test.loop().close();
        late.resolve("late");
        assertThat(afterClose.join()).isEqualTo("late");
    }

    @Test
    void b1_e3_aRefusalFailsTheFutureAndThePromisesOwnErrorIsReported() throws Exception {
        var refusal = new RejectedExecutionException("full");
        Promise<String> failed = test.call(() -> Promise.<String>reject(boom));
        CompletableFuture<String> future = failed.toCompletableFuture(task -> {
            throw refusal;
        });
        assertThatThrownBy(future::join).cause().isSameAs(refusal);
        test.loop().close();
        assertThat(test.takeReport()).cause().isSameAs(boom);
    }

    @Test
    void b1_c2_cancellingTheFutureWithdrawsWhereverItWasExported() throws Exception {
        Promise<Void> first = test.call(() -> Promise.sleep(ofHours(1)));
        Promise<Void> second = test.call(() -> Promise.sleep(ofHours(1)));
        first.toCompletableFuture().cancel(false);
        second.toCompletableFuture(Runnable::run).cancel(false);
        assertThat(List.of(first, second)).allMatch(sleep -> sleep.state() == Promise.State.CANCELLED);
    }

    private static CompletableFuture<String> soon(String value) {
        return Promise.sleep(ofMillis(1)).map(slept -> value).toCompletableFuture();
    }

    @Test
    void b2_joinAndGetSuspendABodyAlsoOnAChainedFuture() {
        Promise<String> body = async(
                test.loop(),
                () -> soon("a").join()
                        + soon("b").thenApply(String::strip).get()
                        + soon("c").thenCompose(ExportTest::soon).copy().join());
        assertThat(body.join()).isEqualTo("abc");
    }

    @Test
    void b2_theyStillThrowWhatAFutureDoes() {
        async(test.loop(), () -> {
                    Promise<Object> failing = Promise.sleep(ofMillis(1)).then(slept -> Promise.reject(boom));
                    assertThatThrownBy(failing.toCompletableFuture()::get)
                            .isInstanceOf(ExecutionException.class)
                            .hasCause(boom);
                    assertThatThrownBy(failing.map(value -> value).toCompletableFuture()::join)
                            .isInstanceOf(CompletionException.class)
                            .hasCause(boom);
                })
                .join();
    }

    @Test
    void b2_inAHandlerTheyThrowUnlessTheFutureIsComplete() throws Exception {
        test.call(() -> {
            CompletableFuture<String> pending = source.promise().toCompletableFuture();
            assertThatThrownBy(pending::join).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(pending.thenApply(String::strip)::get).hasMessageContaining("async(");
            return assertThat(Promise.resolve(1).toCompletableFuture().join()).isOne();
        });
    }

    @Test
    void b2_a3_aTimeoutOrACloseReachesABodyThatWaitsAndLeavesTheFutureAlone() throws Exception {
        CompletableFuture<String> shared = test.call(() -> source.promise().toCompletableFuture());
        Promise<String> timedOut = async(test.loop(), () -> shared.join());
        Promise<String> closed = async(test.loop(), () -> shared.get());
        timedOut.timeout(ofMillis(1)).settled().join();
        test.loop().close();

        assertThat(List.of(timedOut, closed)).allMatch(body -> body.exceptionNow() instanceof CancellationException);
        source.resolve("value");
        assertThat(shared.join()).isEqualTo("value");
    }

    @Test
    void b1_anErrorFromTheExecutorFailsTheFutureAndStrandsNoOtherConsumer() throws Exception {
        var noThread = new OutOfMemoryError("unable to create native thread");
        CompletableFuture<String> future = source.promise().toCompletableFuture(task -> {
            throw noThread;
        });
        Promise<Integer> other = test.call(() -> source.promise().map(String::length));
        source.resolve("value");

        assertThatThrownBy(future::join).cause().isSameAs(noThread);
        assertThat(other.join()).isEqualTo(5);
    }

    @Test
    void b1_t5_aWrapperThatFailsIsReportedAndTheFutureIsCompleted() throws Exception {
        var failure = new IllegalStateException("the request has ended");
        CompletableFuture<String> future = test.call(() -> {
            Thread exporter = Thread.currentThread();
            var wrapper = AsyncLocal.propagate(task -> Thread.currentThread() != exporter
                    ? task
                    : () -> {
                        throw failure;
                    });
            try {
                return source.promise().toCompletableFuture();
            } finally {
                wrapper.cancel();
            }
        });
        source.resolve("value");

        assertThat(future.get(20, SECONDS)).isEqualTo("value");
        assertThat(test.takeReport()).isSameAs(failure);
    }
}
