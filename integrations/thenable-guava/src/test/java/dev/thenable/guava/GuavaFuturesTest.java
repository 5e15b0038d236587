package dev.thenable.guava;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static dev.thenable.guava.GuavaFutures.start;
import static dev.thenable.guava.GuavaFutures.toListenableFuture;
import static dev.thenable.promise.Async.async;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.AbstractFuture;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.SettableFuture;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GuavaFuturesTest {
    private final EventLoop loop = EventLoop.builder().build();
    private final Queue<Throwable> reports = new ConcurrentLinkedQueue<>();
    private final SettableFuture<String> future = SettableFuture.create();
    private final IOException error = new IOException("broken");

    @BeforeEach
    void collectReports() {
        loop.setErrorHandler(reports::add);
    }

    @AfterEach
    void nothingIsLeftOrReported() {
        assertThat(loop.closeGracefully(ofSeconds(20))).isTrue();
        assertThat(reports).isEmpty();
    }

    @Test
    void valuesAndNullCrossBothWays() throws Exception {
        ListenableFuture<String> back = toListenableFuture(GuavaFutures.from(future));
        future.set("value");
        assertThat(back.get()).isEqualTo("value");
        assertThat(toListenableFuture(start(Futures::immediateVoidFuture)).get())
                .isNull();
    }

    @Test
    void e1_anErrorCrossesBothWaysAsItIs() {
        ListenableFuture<String> back = toListenableFuture(GuavaFutures.from(future));
        future.setException(error);
        assertThatThrownBy(back::get).cause().isSameAs(error);
    }

    @Test
    void e1_aCallThatThrowsOrReturnsNullRejects() {
        assertThat(errorOf(() -> start(() -> {
                    throw error;
                })))
                .isSameAs(error);
        assertThat(errorOf(() -> start(() -> null))).hasMessageContaining("returned null");
    }

    @Test
    void c1_aCancelledSourceCancelsWhatWasMadeFromIt() {
        Promise<String> promise = GuavaFutures.from(future);
        ListenableFuture<String> back = toListenableFuture(promise);
        future.cancel(false);
        assertThatThrownBy(back::get).isInstanceOf(CancellationException.class);
        assertThat(back.isCancelled()).isTrue();
        assertThat(promise.state()).isEqualTo(Promise.State.CANCELLED);
    }

    @Test
    void c2_aTimeoutLeavesASharedFutureToTheOthers() {
        assertThat(errorOf(() -> GuavaFutures.from(future).timeout(ofMillis(1))))
                .isInstanceOf(TimeoutException.class);
        Promise<String> later = GuavaFutures.from(future);
        assertThat(future.set("value")).isTrue();
        assertThat(later.join()).isEqualTo("value");
    }

    @Test
    void c2_aTimeoutCancelsAStartedFuture() {
        assertThat(errorOf(() -> start(() -> future).timeout(ofMillis(1)))).isInstanceOf(TimeoutException.class);
        eventually(future::isCancelled);
    }

    @Test
    void c2_aStartedFutureRunsOnWhileAnotherPromiseWaits() {
        Promise<String> other = GuavaFutures.from(future);
        assertThat(errorOf(() -> start(() -> future).timeout(ofMillis(1)))).isInstanceOf(TimeoutException.class);
        assertThat(future.isDone()).isFalse();
        other.cancel();
        eventually(future::isCancelled);
    }

    @Test
    void l1_closingTheLoopCancelsAStartedFuture() throws Exception {
        try (EventLoop closing = EventLoop.builder().build()) {
            CompletableFuture.supplyAsync(() -> async(() -> start(() -> future).join()), closing)
                    .get();
        }
        eventually(future::isCancelled);
    }

    @Test
    void c4_callersThatGaveUpLeaveOneListenerOnASlowFuture() {
        var listeners = new AtomicInteger();
        var slow = new AbstractFuture<String>() {
            @Override
            public void addListener(Runnable listener, Executor executor) {
                listeners.incrementAndGet();
                super.addListener(listener, executor);
            }
        };
        for (int i = 0; i < 1_000; i++) {
            GuavaFutures.from(slow).cancel();
        }
        assertThat(listeners).hasValue(1);
    }

    @Test
    void c4_anAbandonedFutureIsCollected() {
        var abandoned = abandon();
        eventually(() -> {
            System.gc();
            return abandoned.get() == null;
        });
    }

    private static WeakReference<Object> abandon() {
        SettableFuture<String> never = SettableFuture.create();
        GuavaFutures.from(never).cancel();
        return new WeakReference<>(never);
    }

    @Test
    void b3_onlyCancellingTheLastExportStopsTheWork() {
        Promise<Void> work = Promise.startOn(loop, () -> Promise.sleep(ofHours(1)));
        ListenableFuture<Void> first = toListenableFuture(work);
        ListenableFuture<Void> second = toListenableFuture(work);
        first.cancel(true);
        assertThatThrownBy(() -> second.get(1, MILLISECONDS)).isInstanceOf(TimeoutException.class);
        assertThat(work.state()).isEqualTo(Promise.State.PENDING);
        second.cancel(false);
        eventually(() -> work.state() == Promise.State.CANCELLED);
    }

    @Test
    void b1_aListenerOfAnExportMadeOffTheLoopRunsOffIt() throws Exception {
        Resolver<String> reply = Promise.resolver();
        ListenableFuture<Boolean> ranOnLoop =
                Futures.transform(toListenableFuture(reply.promise()), value -> loop.inLoop(), directExecutor());
        loop.execute(() -> reply.resolve("value"));
        assertThat(ranOnLoop.get()).isFalse();
    }

    @Test
    void b2_getInABodySuspendsIt() {
        Promise<String> body = async(
                loop,
                () -> toListenableFuture(Promise.sleep(ofMillis(1)).map(slept -> "value"))
                        .get());
        assertThat(body.join()).isEqualTo("value");
    }

    @Test
    void b2_aBodyThatWaitsInGetCanBeCancelled() throws Exception {
        var ended = new CompletableFuture<Boolean>();
        var waiting = new CompletableFuture<Boolean>();
        Promise<Void> body = async(loop, () -> {
            ListenableFuture<Void> export = toListenableFuture(Promise.sleep(ofHours(1)));
            try {
                waiting.complete(true);
                export.get();
            } finally {
                ended.complete(export.cancel(false));
            }
        });
        waiting.get();
        body.cancel();
        assertThat(ended.get()).isTrue();
    }

    private <T> Throwable errorOf(Callable<Promise<T>> work) {
        return Promise.startOn(loop, () -> work.call().settled()).join().getCause();
    }

    static void eventually(Callable<Boolean> condition) {
        Awaitility.await().pollInterval(ofMillis(5)).until(condition);
    }
}
