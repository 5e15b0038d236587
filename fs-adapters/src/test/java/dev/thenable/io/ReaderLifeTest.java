package dev.thenable.io;

import static dev.thenable.io.Inputs.readerOf;
import static dev.thenable.promise.Async.async;
import static dev.thenable.test.PromiseAssertions.assertRejects;
import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncQueue;
import dev.thenable.stream.AsyncStream;
import dev.thenable.testing.LoopExtension;
import io.vavr.control.Option;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ReaderLifeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final ExecutorService host = Executors.newSingleThreadExecutor();
    private final StuckStream stuck = new StuckStream();

    /** Its one read ignores interrupts and closing, and holds the monitor that {@code close} needs. */
    private static final class StuckStream extends InputStream {
        final CompletableFuture<String> text = new CompletableFuture<>();
        final CountDownLatch reading = new CountDownLatch(1);
        final AtomicInteger reads = new AtomicInteger();
        final AtomicInteger closes = new AtomicInteger();

        @Override
        public int read() {
            throw new UnsupportedOperationException();
        }

        @Override
        public synchronized int read(byte[] into, int at, int room) {
            reading.countDown();
            if (reads.incrementAndGet() > 1) {
                return -1;
            }
            byte[] bytes = text.join().getBytes(UTF_8);
            System.arraycopy(bytes, 0, into, at, bytes.length);
            return bytes.length;
        }

        @Override
        public synchronized void close() {
            closes.incrementAndGet();
        }
    }

    @AfterEach
    void freeTheThreads() {
        stuck.text.complete("\n");
        host.shutdown();
    }

    private EventLoop newLoop(boolean hosted) {
        return test.newLoop(hosted ? EventLoop.builder().host(host) : EventLoop.builder());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void n1_aTimedOutReadHoldsNoLoopAndLeavesItsBytesForTheNextCall(boolean hosted) {
        AsyncReader reader = AsyncReader.of(stuck);
        EventLoop loop = newLoop(hosted);

        async(
                        loop,
                        () -> assertRejects(
                                TimeoutException.class, reader.readLine().timeout(ofMillis(5))))
                .join();
        assertThat(closeFully(loop, ofSeconds(20))).isTrue();

        stuck.text.complete("late\n");
        assertThat(reader.readLine().join()).containsExactly("late");
        assertThat(stuck.reads).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void n1_l2_aClosedLoopTakesNoBytes(boolean hosted) throws Exception {
        AsyncReader reader = AsyncReader.of(stuck);
        EventLoop loop = newLoop(hosted);
        Promise<Option<String>> read =
                Promise.startOn(loop, () -> Promise.resolve(reader.readLine())).join();
        closeFully(loop);
        stuck.text.complete("kept\n");

        assertRejects(CancellationException.class, read);
        assertThat(reader.readLine().join()).containsExactly("kept");
    }

    @Test
    void n1_closingWaitsForNoStuckRead() throws Exception {
        AsyncReader reader = AsyncReader.of(stuck);
        Promise<?> read = reader.readExactly(1);
        stuck.reading.await();

        reader.close();
        reader.close();

        assertRejects(AsynchronousCloseException.class, read);
        assertRejects(ClosedChannelException.class, reader.readLine());
        stuck.text.complete("x");
        eventually().until(() -> stuck.closes.get() == 1);
    }

    /** A call begins to wait outside the reader's lock, so another thread's close may come first. */
    @Test
    void n1_noReadBeginsBehindACloseThatFoundNone() {
        InputStreamBytes source = new InputStreamBytes(stuck);
        source.close();

        assertThat(source.whenReadable().state()).isEqualTo(Promise.State.FULFILLED);
        assertThat(stuck.reads).hasValue(0);
    }

    @Test
    void n1_cancellingAStreamWaitsForNoStuckRead() throws Exception {
        AsyncStream<String> lines = AsyncReader.of(stuck).lines();
        Promise<?> all = Promise.startOn(test.loop(), lines::toList);
        stuck.reading.await();

        all.cancel();

        assertThat(lines.closeAsync().join()).isNull();
        assertThat(stuck.closes).hasValue(0);
    }

    @Test
    void aStreamClosesItsSourceOnceBeforeItEnds() {
        stuck.text.complete("head\na\rb");
        try (AsyncReader reader = AsyncReader.of(stuck)) {
            assertThat(reader.readLine().join()).containsExactly("head");
            assertThat(reader.lines().toList().join()).containsExactly("a", "b");
            assertThat(stuck.closes).hasValue(1);
        }
        assertThat(stuck.closes).hasValue(1);
    }

    @Test
    void offAnyLoopAnIdleSourceIsClosedAtOnce() {
        AsyncReader.of(stuck).close();

        assertThat(stuck.closes).hasValue(1);
        assertThat(stuck.reads).hasValue(0);
    }

    @Test
    void servesOneCallAtATime() throws Exception {
        AsyncQueue<byte[]> queue = AsyncQueue.unbounded();
        try (AsyncReader reader = AsyncReader.of(queue.stream())) {
            Promise<?> first = reader.readLine();

            assertThat(assertRejects(Throwable.class, reader.readExactly(1))).hasMessageContaining("already pending");
            assertThatIllegalStateException().isThrownBy(reader::lines);

            first.cancel();
            Promise<byte[]> second = reader.readExactly(1);
            queue.offer(new byte[] {7});
            assertThat(second.join()).containsExactly(7);
        }
    }

    @Test
    void aStreamTakesTheReaderOver() {
        AsyncReader reader = readerOf("a\n");
        AsyncStream<byte[]> chunks = reader.chunks();

        assertThat(assertRejects(Throwable.class, reader.readLine())).hasMessageContaining("taken this reader over");
        assertThatIllegalStateException().isThrownBy(reader::lines);
        assertThat(chunks.toList().join()).containsExactly("a\n".getBytes(UTF_8));
    }

    @Test
    void s1_aFailureOfTheSourceComesAfterItsBytes() {
        IOException broken = new IOException("broken");
        AsyncReader reader =
                AsyncReader.of(AsyncStream.from(List.of("a\nb", "")).map(text -> {
                    if (text.isEmpty()) {
                        throw broken;
                    }
                    return text.getBytes(UTF_8);
                }));

        assertThat(reader.readLine().join()).containsExactly("a");
        assertThat(assertRejects(Throwable.class, reader.readLine())).isSameAs(broken);
        assertThat(reader.readExactly(1).join()).containsExactly('b');
        assertThat(assertRejects(Throwable.class, reader.readExactly(1))).isSameAs(broken);
    }

    @Test
    void n1_cancelsFromAnotherThreadLoseNoLine() {
        AsyncQueue<byte[]> queue = AsyncQueue.unbounded();
        List<String> lines = new ArrayList<>();
        List<String> sent = new ArrayList<>();
        try (AsyncReader reader = AsyncReader.of(queue.stream())) {
            for (int i = 0; i < 3_000; i++) {
                Promise<Option<String>> read = reader.readLine();
                sent.add("" + i);
                queue.offer((i + "\n").getBytes(UTF_8));
                for (int spins = i % 300; spins > 0; spins--) {
                    Thread.onSpinWait();
                }
                lines.add((read.cancel() ? reader.readLine() : read).join().get());
            }
        }
        assertThat(lines).isEqualTo(sent);
    }
}
