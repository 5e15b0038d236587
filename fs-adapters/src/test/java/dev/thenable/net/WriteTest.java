package dev.thenable.net;

import static dev.thenable.net.Sockets.TOO_MUCH;
import static dev.thenable.net.Sockets.connected;
import static dev.thenable.net.Sockets.readToEnd;
import static dev.thenable.net.Sockets.send;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.net.Sockets.Kind;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WriteTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @ParameterizedTest
    @EnumSource(Kind.class)
    void n2_aWriteCancelledPartwayEndsTheOutput(Kind kind) {
        connected(kind.loop(test), (client, served) -> {
            ByteBuffer message = ByteBuffer.allocate(TOO_MUCH);
            Promise<?> first = client.write(message);
            Promise<?> queued = send(client, "queued");

            first.cancel();
            int sent = message.position();

            for (Promise<?> refused : List.of(send(client, "later"), queued)) {
                assertThatThrownBy(() -> await(refused))
                        .isInstanceOf(IOException.class)
                        .hasMessageContaining("cancelled or timed out after " + sent + " of its " + TOO_MUCH);
            }
            assertThat(client.queuedBytes()).isZero();
            assertThat(readToEnd(served).length).isEqualTo(sent);
            await(send(served, "x"));
            assertThat(await(client.read(ByteBuffer.allocate(1)))).isOne();
        });
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void n2_aWriteCancelledBeforeItsFirstByteIsDropped(Kind kind) {
        connected(kind.loop(test), (client, served) -> {
            ByteBuffer large = ByteBuffer.allocate(TOO_MUCH);
            client.write(large);
            Promise<?> dropped = send(client, "dropped");
            send(client, "kept");
            assertThat(client.queuedBytes()).isEqualTo(large.remaining() + 11L);

            assertThatThrownBy(() -> await(dropped.timeout(ofMillis(1)))).isInstanceOf(TimeoutException.class);

            assertThat(client.queuedBytes()).isEqualTo(large.remaining() + 4L);
            client.shutdownOutput();
            byte[] got = readToEnd(served);
            assertThat(new String(got, TOO_MUCH, got.length - TOO_MUCH, UTF_8)).isEqualTo("kept");
            assertThat(client.queuedBytes()).isZero();
        });
    }

    @Test
    void e6_aWriteAfterShutdownOutputSaysWhyItFails() {
        connected(test.loop(), (client, served) -> {
            await(client.shutdownOutput());

            assertThatThrownBy(() -> await(send(client, "late")))
                    .isInstanceOf(ClosedChannelException.class)
                    .hasMessageContaining("shutdownOutput()");
        });
    }

    @Test
    void n2_closingTheLoopOfAHalfSentWriteEndsTheOutput() {
        EventLoop doomed = Kind.OWN.loop(test);
        connected(test.loop(), (client, served) -> {
            await(async(doomed, () -> List.of(client.write(ByteBuffer.allocate(TOO_MUCH)))));

            await(Promise.blocking(doomed::close));

            assertThatThrownBy(() -> await(send(client, "later"))).hasMessageContaining("output has ended");
        });
    }

    @Test
    void writesCancelledBehindAStuckOneAreLetGo() {
        connected(test.loop(), (client, served) -> {
            Promise<?> stuck = client.write(ByteBuffer.allocate(TOO_MUCH));
            List<WeakReference<ByteBuffer>> buffers = IntStream.range(0, 100)
                    .mapToObj(each -> {
                        ByteBuffer buffer = ByteBuffer.allocate(10);
                        client.write(buffer).cancel();
                        return new WeakReference<>(buffer);
                    })
                    .toList();

            await(Promise.blocking(() -> eventually().until(() -> {
                System.gc();
                return buffers.stream().allMatch(buffer -> buffer.refersTo(null));
            })));

            assertThat(stuck.cancel()).isTrue();
        });
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void n2_aWriterThatNeverHasToWaitLetsTimersRun(Kind kind) {
        connected(kind.loop(test), (client, served) -> {
            var fired = new AtomicBoolean();
            EventLoop.current().setTimeout(ofMillis(0), () -> fired.set(true));
            for (int i = 0; i < 1_000_000 && !fired.get(); i++) {
                await(send(client, "")); // can never fill the buffers
            }
            assertThat(fired).isTrue();
        });
    }

    @Test
    void aWriteThatWasSentStaysFulfilledThoughItLosesASelect() {
        connected(test.loop(), (client, served) -> {
            Promise<Void> first = send(client, "a");
            Promise<Void> second = send(client, "b");

            await(Promise.select(first, second));

            assertThat(second.state()).isEqualTo(Promise.State.FULFILLED);
        });
    }

    @Test
    void writesThatNobodyAwaitsGoOutBeforeACloseAndFulfilInOrder() {
        connected(test.loop(), (client, served) -> {
            List<Integer> order = new ArrayList<>();
            List<Promise<Void>> writes = IntStream.range(0, 1000)
                    .mapToObj(i -> send(client, "x").thenAccept(sent -> order.add(i)))
                    .toList();

            client.close();

            await(Promise.gather(writes));
            assertThat(order).hasSize(1000).isSorted();
            assertThat(readToEnd(served)).hasSize(1000);
        });
    }

    @Test
    void bodiesThatHaveWrittenKeepNoDirectMemory() {
        connected(test.loop(), (client, served) -> {
            byte[] page = new byte[256 * 1024];
            ByteBuffer sink = ByteBuffer.allocate(page.length);
            Resolver<Void> done = Promise.resolver();
            long before = directMemory();
            for (int i = 0; i < 40; i++) {
                async(() -> {
                    await(client.write(ByteBuffer.wrap(page)));
                    await(done.promise());
                });
                for (sink.clear(); sink.hasRemaining(); ) {
                    await(served.read(sink));
                }
            }
            long grown = directMemory() - before;
            done.resolve(null);
            assertThat(grown).isLessThan(8L * page.length);
        });
    }

    private static long directMemory() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }
}
