package dev.thenable.netty;

import static dev.thenable.netty.NettyFutures.fromNetty;
import static dev.thenable.netty.NettyFutures.toNetty;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.testing.LoopExtension;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class NettyFuturesTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final EventExecutor executor = new DefaultEventExecutor();

    @AfterEach
    void stop() {
        executor.shutdownGracefully(0, 5, SECONDS).syncUninterruptibly();
    }

    @Test
    void aValueCrossesBothWaysAndListenersRunOnTheExecutor() throws Exception {
        var value = new Object();
        Resolver<Object> resolver = Promise.resolver();
        Future<Object> future = toNetty(resolver.promise(), executor);
        var onExecutor = new CompletableFuture<Boolean>();
        future.addListener(done -> onExecutor.complete(executor.inEventLoop()));
        Promise<Object> back = fromNetty(future);
        resolver.resolve(value);
        assertThat(back.join()).isSameAs(value);
        assertThat(onExecutor.get()).isTrue();
    }

    @Test
    void e1_anErrorCrossesBothWaysAsItIs() {
        var error = new IOException("reset");
        Resolver<String> resolver = Promise.resolver();
        Promise<String> back = fromNetty(toNetty(resolver.promise(), executor));
        resolver.reject(error);
        assertThatThrownBy(() -> await(back)).isSameAs(error);
        assertThatThrownBy(() -> await(fromNetty(toNetty(Promise.reject(error), executor))))
                .isSameAs(error);
    }

    @Test
    void aCompleteFutureOfAStoppedExecutorSettlesAtOnce() {
        Future<String> future = executor.<String>newPromise().setSuccess("done");
        stop();
        assertThat(fromNetty(future).resultNow()).isEqualTo("done");
    }

    @Test
    void aFutureThatCompletesAfterItsExecutorHasStoppedSettles() {
        var future = executor.<String>newPromise();
        Promise<String> before = fromNetty(future);
        stop();
        Promise<String> after = fromNetty(future);
        future.setSuccess("late");
        assertThat(before.join()).isEqualTo("late");
        assertThat(after.join()).isEqualTo("late");
    }

    @Test
    void c2_aTimeoutLeavesTheFutureToItsOtherListeners() {
        var shared = executor.<String>newPromise();
        Promise<String> patient = fromNetty(shared);
        assertThatThrownBy(() -> await(fromNetty(shared).timeout(ofMillis(1)))).isInstanceOf(TimeoutException.class);
        shared.setSuccess("done");
        assertThat(patient.join()).isEqualTo("done");
    }

    @Test
    void aCancelledFutureCancelsItsPromise() {
        Future<String> future = executor.newPromise();
        Promise<String> promise = fromNetty(future);
        future.cancel(false);
        assertThatThrownBy(promise::join).isInstanceOf(CancellationException.class);
    }

    @Test
    void l4_neitherACancelledPromiseNorADroppedFutureIsKept() throws Exception {
        Future<String> shared = executor.newPromise();
        WeakReference<Promise<String>> cancelled = test.call(() -> {
            Promise<String> promise = fromNetty(shared);
            promise.cancel();
            return new WeakReference<>(promise);
        });
        var dropped = new WeakReference<>(fromNetty(executor.newPromise()));
        eventually().pollInterval(ofMillis(10)).until(() -> {
            System.gc();
            return cancelled.get() == null && dropped.get() == null;
        });
        assertThat(shared.isDone()).isFalse();
    }

    @Test
    void b3_cancellingTheFutureStopsTheWorkEvenIfTheExecutorHasStopped() throws Exception {
        Promise<Void> work = test.call(() -> Promise.sleep(ofHours(1)));
        Future<Void> future = toNetty(work, executor);
        stop();
        assertThat(future.cancel(false)).isTrue();
        assertThat(future.isCancelled()).isTrue();
        eventually().until(() -> work.state() == Promise.State.CANCELLED);
    }

    @Test
    void b3_failingTheFutureFromOutsideStopsNoWork() {
        Resolver<String> work = Promise.resolver();
        work.onCancel(() -> {});
        var future = (io.netty.util.concurrent.Promise<String>) toNetty(work.promise(), executor);
        future.setFailure(new TimeoutException());
        assertThat(future.cancel(false)).isFalse();
        assertThat(work.resolve("done")).isTrue();
    }

    @Test
    void aCancelledPromiseCancelsItsFuture() throws Exception {
        Promise<Void> work = test.call(() -> Promise.sleep(ofHours(1)));
        Future<Void> future = toNetty(work, executor);
        work.cancel();
        assertThat(future.await().isCancelled()).isTrue();
    }
}
