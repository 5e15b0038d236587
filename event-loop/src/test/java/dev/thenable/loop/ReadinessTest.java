package dev.thenable.loop;

import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.Patience.eventually;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag(LoopExtension.HOSTED_TOO)
class ReadinessTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private Pipe pipe;

    @BeforeEach
    void openPipe() throws IOException {
        pipe = Pipe.open();
        pipe.source().configureBlocking(false);
    }

    @AfterEach
    void closePipe() throws IOException {
        pipe.sink().close();
        pipe.source().close();
    }

    private CompletableFuture<Boolean> whenReadable() {
        var ranOnLoop = new CompletableFuture<Boolean>();
        EventLoop loop = test.loop();
        loop.whenReady(pipe.source(), OP_READ, () -> ranOnLoop.complete(loop.inLoop()));
        return ranOnLoop;
    }

    private void idleFor(Duration time) throws InterruptedException {
        var idled = new CountDownLatch(1);
        test.loop().setTimeout(time, idled::countDown);
        idled.await();
    }

    private void send() throws IOException {
        pipe.sink().write(ByteBuffer.allocate(1));
    }

    @Test
    void everyWaitThatWasNotCancelledRunsOnceWhenTheChannelIsReady() throws Exception {
        var runs = new AtomicInteger();
        Handle kept = test.loop().whenReady(pipe.source(), OP_READ, runs::incrementAndGet);
        Handle cancelled = test.loop().whenReady(pipe.source(), OP_READ, () -> runs.addAndGet(100));
        assertThat(cancelled.cancel()).isTrue();
        test.run(() -> {});
        assertThat(runs).hasValue(0);
        assertThat(test.loop().stats().channelWaits()).isOne();

        send();

        assertThat(whenReadable().get()).isTrue();
        assertThat(whenReadable().get()).isTrue();
        assertThat(runs).hasValue(1);
        assertThat(kept.cancel()).isFalse();
    }

    @Test
    void closingTheChannelRunsTheTask() throws Exception {
        var before = whenReadable();
        test.run(() -> {});

        pipe.source().close();

        assertThat(before.get()).isTrue();
        assertThat(whenReadable().get()).isTrue();
    }

    @Test
    void l1_closingTheLoopRunsTheTaskAndRefusesAnotherWait() {
        var refusal = new AtomicReference<Throwable>();
        test.loop().whenReady(pipe.source(), OP_READ, () -> refusal.set(catchThrowable(this::whenReadable)));

        long start = System.nanoTime();
        closeFully(test.loop());
        if (System.nanoTime() - start >= ofSeconds(1).toNanos()) {
            // A hosted loop waits no longer than that for the thread that selects for it.
            eventually().until(() -> !pipe.source().isRegistered());
        }

        assertThat(refusal.get()).isInstanceOf(RejectedExecutionException.class);
        assertThatThrownBy(this::whenReadable).isInstanceOf(RejectedExecutionException.class);
        assertThat(pipe.source().isRegistered()).isFalse();
    }

    @Test
    void o3_aRunawayChainLetsAChannelThrough() throws Exception {
        var ready = whenReadable();
        test.loop().execute(new Runnable() {
            @Override
            public void run() {
                if (!ready.isDone()) {
                    test.loop().queueMicrotask(this);
                }
            }
        });
        send();
        assertThat(ready.get()).isTrue();
    }

    /** With the flag set, every select returns at once, and I/O on an interruptible channel closes it. */
    @Test
    void anInterruptFlagLeftSetNeitherSpinsTheSelectorNorBreaksChannels() throws Exception {
        var ready = whenReadable();
        idleFor(ofMillis(5)); // loads the classes, which would count as CPU time
        Thread loopThread = test.call(() -> {
            Thread.currentThread().interrupt();
            return Thread.currentThread();
        });
        @SuppressWarnings("deprecation")
        long id = loopThread.getId();
        long cpuBefore = ManagementFactory.getThreadMXBean().getThreadCpuTime(id);
        idleFor(ofMillis(300));

        assertThat(ofNanos(ManagementFactory.getThreadMXBean().getThreadCpuTime(id) - cpuBefore))
                .isLessThan(ofMillis(60));
        send();
        assertThat(ready.get()).isTrue();
        assertThat(test.call(() -> pipe.source().read(ByteBuffer.allocate(1)))).isOne();
    }

    @Test
    void aLoopOpensNoSelectorUntilItHasAChannel() throws Exception {
        Thread loopThread = test.call(Thread::currentThread);
        eventually().until(() -> loopThread.getState() == Thread.State.WAITING); // a select is RUNNABLE
    }

    @Test
    void e6_aBlockingChannelOrAnUnsupportedOperationThrowsAtTheCall() {
        assertThatThrownBy(() -> test.loop().whenReady(pipe.sink(), OP_WRITE, () -> {}))
                .hasMessageContaining("configureBlocking(false)");
        assertThatThrownBy(() -> test.loop().whenReady(pipe.source(), OP_WRITE, () -> {}))
                .hasMessageContaining("validOps()");
    }

    @Test
    void waitsToReadAndToWriteOneChannelAreIndependent() throws Exception {
        try (DatagramChannel channel = DatagramChannel.open()) {
            channel.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            var readable = new CompletableFuture<Boolean>();
            var writable = new CompletableFuture<Boolean>();
            test.run(() -> {
                test.loop().whenReady(channel, OP_READ, () -> readable.complete(true));
                test.loop().whenReady(channel, OP_WRITE, () -> writable.complete(true));
            });
            assertThat(writable.get()).isTrue();
            test.run(() -> {});
            assertThat(readable).isNotDone();

            channel.send(ByteBuffer.allocate(1), channel.getLocalAddress());

            assertThat(readable.get()).isTrue();
        }
    }

    @Test
    void virtualTimeStandsStillForAChannelThatIsReady() throws Exception {
        EventLoop loop = test.newLoop(EventLoop.builder().virtualTime());
        var first = new CompletableFuture<String>();
        send();
        loop.execute(() -> {
            loop.setTimeout(ofMillis(1), () -> first.complete("timer"));
            loop.whenReady(pipe.source(), OP_READ, () -> first.complete("channel at " + loop.nanoTime()));
        });
        assertThat(first.get()).isEqualTo("channel at 0");
    }
}
