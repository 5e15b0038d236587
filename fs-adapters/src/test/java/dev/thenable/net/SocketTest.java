package dev.thenable.net;

import static dev.thenable.net.Sockets.ANY_PORT;
import static dev.thenable.net.Sockets.ownHost;
import static dev.thenable.net.Sockets.readToEnd;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.net.Sockets.Conversation;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import io.vavr.CheckedRunnable;
import io.vavr.control.Try;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ReadPendingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SocketTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @TempDir
    Path dir;

    private void inBody(CheckedRunnable code) {
        async(test.loop(), code).join();
    }

    private void connected(SocketAddress address, Conversation conversation) {
        inBody(() -> {
            try (var server = await(AsyncServerSocket.bind(address));
                    var client = await(AsyncSocket.connect(server.localAddress()));
                    var served = await(server.accept())) {
                conversation.between(client, served);
            }
        });
    }

    private static byte[] noise(int seed, int size) {
        byte[] bytes = new byte[size];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    private static Promise<Integer> readOne(AsyncSocket socket) {
        return socket.read(ByteBuffer.allocate(1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void writesLargerThanTheSocketsBuffersArriveWholeAndInOrder(boolean unix) {
        byte[] sent = noise(1, 24 << 20);
        connected(unix ? UnixDomainSocketAddress.of(dir.resolve("s")) : ANY_PORT, (client, served) -> {
            client.write(ByteBuffer.wrap(sent, 0, sent.length - 5));
            client.write(ByteBuffer.wrap(sent, sent.length - 5, 5));
            client.shutdownOutput();
            assertThat(Arrays.mismatch(readToEnd(served), sent)).isEqualTo(-1);

            await(served.write(ByteBuffer.allocate(1)));
            assertThat(await(readOne(client))).isOne();
        });
        assertThat(dir).isEmptyDirectory();
    }

    @Test
    void aSecondReadIsRefusedUntilTheFirstIsCancelledAndNoByteIsLost() {
        connected(ANY_PORT, (client, served) -> {
            Promise<Integer> first = readOne(served);
            assertThatThrownBy(() -> readOne(served))
                    .isInstanceOf(ReadPendingException.class)
                    .hasMessageContaining("Wait for it");

            client.write(ByteBuffer.wrap(new byte[] {7}));
            client.shutdownOutput();
            first.cancel();

            assertThat(readToEnd(served)).containsExactly(7);
        });
    }

    @Test
    void c3_aTimeoutEndsAReadAWriteAndAnAccept() {
        connected(ANY_PORT, (client, served) -> {
            try (var server = await(AsyncServerSocket.bind(ANY_PORT))) {
                for (Promise<?> stuck :
                        List.of(readOne(client), client.write(ByteBuffer.allocate(64 << 20)), server.accept())) {
                    assertThatThrownBy(() -> await(stuck.timeout(ofMillis(5)))).isInstanceOf(TimeoutException.class);
                }
                assertThat(test.loop().stats().channelWaits()).isZero();
            }
        });
    }

    @Test
    void closeEndsPendingCallsAndRejectsLaterOnes() {
        connected(ANY_PORT, (client, served) -> {
            Promise<?> read = readOne(client);
            Promise<?> write = client.write(ByteBuffer.allocate(64 << 20));

            client.close();

            assertThatThrownBy(() -> await(read)).isInstanceOf(AsynchronousCloseException.class);
            assertThatThrownBy(() -> await(write)).isInstanceOf(AsynchronousCloseException.class);
            assertThatThrownBy(() -> await(readOne(client))).isInstanceOf(ClosedChannelException.class);
        });
    }

    @Test
    void aResetEndsAPendingRead() {
        inBody(() -> {
            try (var server = await(AsyncServerSocket.bind(ANY_PORT))) {
                var peer = new Socket();
                peer.connect(server.localAddress());
                try (var served = await(server.accept())) {
                    Promise<Integer> read = readOne(served);
                    peer.setSoLinger(true, 0);
                    peer.close();
                    assertThatThrownBy(() -> await(read))
                            .isInstanceOf(IOException.class)
                            .hasMessageContaining("reset");
                }
            }
        });
    }

    @Test
    void errorsNameTheAddressAndAClosedServersPortIsFreeAtOnce() {
        inBody(() -> {
            var server = await(AsyncServerSocket.bind(InetSocketAddress.createUnresolved(ownHost(), 0)));
            var address = (InetSocketAddress) server.localAddress();
            String port = ":" + address.getPort();
            assertThatThrownBy(() -> await(AsyncServerSocket.bind(address)))
                    .isInstanceOf(BindException.class)
                    .hasMessageContaining(port);
            Promise<AsyncSocket> accept = server.accept();

            server.close();

            assertThatThrownBy(() -> await(accept)).isInstanceOf(AsynchronousCloseException.class);
            await(AsyncServerSocket.bind(address)).close();
            assertThatThrownBy(() -> await(AsyncSocket.connect(ownHost(), address.getPort())))
                    .isInstanceOf(ConnectException.class)
                    .hasMessageContaining(port);
        });
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void theAddressIsFreeAfterASecondCloseOrTheEndOfServeWhileTheFirstCloseGoesOn(boolean unix, boolean serve)
            throws Exception {
        SocketAddress any = unix ? UnixDomainSocketAddress.of(dir.resolve("s")) : new InetSocketAddress(ownHost(), 0);
        var server = AsyncServerSocket.bind(any).join();
        var closer = new Thread(server::close);
        var halfway = new CountDownLatch(1);
        var goOn = new Semaphore(0);
        // Closing hands a task to each loop that has accepted, so a wrapper can hold it up.
        Handle wrapper = AsyncLocal.propagate(task -> {
            if (Thread.currentThread().equals(closer) && halfway.getCount() > 0) {
                halfway.countDown();
                goOn.acquireUninterruptibly();
            }
            return task;
        });
        try {
            inBody(() -> {
                server.accept().cancel();
                closer.start();
                halfway.await(); // holds the loop, whose next select would free the port
                if (serve) {
                    await(server.serve(Promise::resolve));
                } else {
                    server.close();
                }

                try (var next = await(AsyncServerSocket.bind(server.localAddress()))) {
                    goOn.release();
                    closer.join();
                    await(AsyncSocket.connect(next.localAddress())).close();
                }
            });
        } finally {
            wrapper.cancel();
            goOn.release();
            closer.join();
        }
    }

    @Test
    void n2_aFastSenderDoesNotKeepTheLoopToItself() {
        connected(ANY_PORT, (client, served) -> {
            await(client.write(ByteBuffer.allocate(1000)));
            var taskRan = new AtomicBoolean();
            await(readOne(served));
            test.loop().execute(() -> taskRan.set(true));
            for (int i = 0; i < 200; i++) {
                await(readOne(served));
            }
            assertThat(taskRan).isTrue();
        });
    }

    @Test
    void a4_aScopeWhoseSocketWorkIsCutShortByClosingIsCancelled() {
        EventLoop doomed = test.newLoop(EventLoop.builder());
        connected(ANY_PORT, (client, served) -> {
            Promise<?> scope = await(async(doomed, () -> Async.runScope(children -> children.own(readOne(client)))));

            await(Promise.blocking(doomed::close));

            assertThatThrownBy(() -> await(scope)).isInstanceOf(CancellationException.class);
        });
    }

    @Test
    void c4_closingLetsCleanupFinishItsRead() {
        EventLoop doomed = test.newLoop(EventLoop.builder());
        var reply = new AtomicInteger();
        connected(ANY_PORT, (client, served) -> {
            await(async(doomed, () -> {
                Promise.resolve().finallyThen(() -> readOne(client).tap(reply::set));
                Promise<?> dropped = Promise.sleep(ofHours(1));
                dropped.onSettled((never, closing) -> served.write(ByteBuffer.allocate(1)));
            }));

            await(Promise.blocking(doomed::close));

            assertThat(reply).hasValue(1);
        });
    }

    /** Only the loop can settle these promises, so a close that dropped them would block their waiters for ever. */
    @Test
    void l1_closingALoopWakesThreadsThatWaitOnItsSleepReadAndBody() {
        EventLoop doomed = test.newLoop(EventLoop.builder());
        var cleanedUp = new AtomicBoolean();
        connected(ANY_PORT, (client, served) -> {
            List<Promise<?>> pending = await(async(
                    doomed,
                    () -> List.<Promise<?>>of(Promise.sleep(ofHours(1)), readOne(client), async(() -> {
                        try {
                            await(readOne(served));
                        } finally {
                            await(served.write(ByteBuffer.allocate(1)));
                            cleanedUp.set(true);
                        }
                    }))));
            List<Promise<Throwable>> waiters = pending.stream()
                    .map(promise -> Promise.blocking(() -> catchThrowable(promise::join)))
                    .toList();

            await(Promise.blocking(doomed::close));

            assertThat(await(Promise.gather(waiters))).hasSize(3).hasOnlyElementsOfType(CancellationException.class);
            assertThat(cleanedUp).isTrue();
        });
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void c5_aConnectCancelledAtAnyTickLeavesNoDescriptor() throws Exception {
        connected(ANY_PORT, (client, served) -> {});
        long before = openSockets();
        inBody(() -> {
            try (var server = await(AsyncServerSocket.bind(ANY_PORT))) {
                for (int round = 0; round < 200; round++) {
                    Promise<AsyncSocket> connecting = AsyncSocket.connect(server.localAddress());
                    for (int tick = 0; tick < round % 8; tick++) {
                        await(Promise.resolve());
                    }
                    if (!connecting.cancel()) {
                        await(connecting).close();
                    }
                }
            }
        });
        eventually().until(() -> openSockets() <= before);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    @Tag("large")
    void oneLoopServesFiveThousandConnectionsAtOnce() throws Exception {
        int connections = 5000;
        connected(ANY_PORT, (client, served) -> {});
        long before = openSockets();
        inBody(() -> {
            List<AsyncSocket> clients = new ArrayList<>();
            List<Promise<?>> echoes = new ArrayList<>();
            try (var server = await(AsyncServerSocket.bind(ANY_PORT))) {
                for (int i = 0; i < connections; i++) {
                    clients.add(await(AsyncSocket.connect(server.localAddress())));
                    echoes.add(Promise.using(server.accept(), socket -> echo(socket, ByteBuffer.allocate(100))));
                }
            }
            assertThat(openSockets()).isGreaterThanOrEqualTo(2 * connections - 1);
            for (int i = 0; i < connections; i++) {
                clients.get(i).write(ByteBuffer.wrap(noise(i, 333)));
                clients.get(i).shutdownOutput();
            }
            for (int i = 0; i < connections; i++) {
                try (AsyncSocket client = clients.get(i)) {
                    assertThat(readToEnd(client)).isEqualTo(noise(i, 333));
                }
            }
            await(Promise.gather(echoes));
        });
        eventually().until(() -> openSockets() <= before);
    }

    private static Promise<Void> echo(AsyncSocket socket, ByteBuffer buffer) {
        return socket.read(buffer.clear())
                .then(count -> count < 0
                        ? Promise.resolve()
                        : socket.write(buffer.flip()).then(sent -> echo(socket, buffer)));
    }

    private static long openSockets() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors
                    .filter(fd -> Try.of(() -> Files.readSymbolicLink(fd).toString())
                            .getOrElse("")
                            .startsWith("socket:"))
                    .count();
        }
    }
}
