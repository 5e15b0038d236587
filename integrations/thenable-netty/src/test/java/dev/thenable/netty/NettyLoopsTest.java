package dev.thenable.netty;

import static dev.thenable.netty.NettyLoops.loopOf;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.lang.ref.WeakReference;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@Threadless
class NettyLoopsTest {
    private final EventExecutor executor = new DefaultEventExecutor();

    @AfterEach
    void stop() {
        executor.shutdownGracefully(0, 5, SECONDS).syncUninterruptibly();
    }

    @Test
    void anExecutorHasOneLoopOnItsOwnThread() {
        assertThat(loopOf(executor)).isSameAs(loopOf(executor));
        Promise<Boolean> onItsThread = async(loopOf(executor), () -> {
            await(Promise.sleep(ofMillis(1)));
            return executor.inEventLoop();
        });
        assertThat(onItsThread.join()).isTrue();
    }

    @Test
    void shuttingDownCancelsABodyWhichUnwindsOnTheExecutorsThread() throws Exception {
        var waiting = new CountDownLatch(1);
        var unwoundOnItsThread = new CompletableFuture<Boolean>();
        Promise<Void> body = async(loopOf(executor), () -> {
            try {
                waiting.countDown();
                await(Promise.sleep(ofHours(1)));
            } finally {
                unwoundOnItsThread.complete(executor.inEventLoop());
            }
        });
        waiting.await();
        executor.submit(() -> {}).sync();
        stop();
        assertThatThrownBy(body::join).isInstanceOf(CancellationException.class);
        assertThat(unwoundOnItsThread.get()).isTrue();
    }

    @Test
    void theLoopOfAStoppedExecutorTakesNoWork() {
        stop();
        assertThatThrownBy(() -> loopOf(executor).execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void aStoppedExecutorsLoopIsCollected() {
        WeakReference<EventLoop> loop = loopOfAnExecutorThatThenStops();
        eventually().pollInterval(ofMillis(50)).until(() -> {
            System.gc();
            return loop.get() == null;
        });
    }

    private static WeakReference<EventLoop> loopOfAnExecutorThatThenStops() {
        var own = new DefaultEventExecutor();
        var loop = new WeakReference<>(loopOf(own));
        own.shutdownGracefully(0, 5, SECONDS).syncUninterruptibly();
        return loop;
    }

    @Test
    void anExecutorThatNeverEndsKeepsItsLoop() {
        EventLoop loop = loopOf(GlobalEventExecutor.INSTANCE);
        assertThat(async(loop, () -> 7).join()).isEqualTo(7);
        assertThat(loopOf(GlobalEventExecutor.INSTANCE)).isSameAs(loop);
    }

    @Test
    void e6_anEmbeddedChannelIsRefusedWithTheFix() {
        assertThatThrownBy(() -> loopOf(new EmbeddedChannel()))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("LocalChannel");
    }
}
