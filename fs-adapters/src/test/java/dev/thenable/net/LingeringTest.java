package dev.thenable.net;

import static dev.thenable.net.Sockets.ANY_PORT;
import static dev.thenable.net.Sockets.readToEnd;
import static dev.thenable.net.Sockets.send;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.net.Sockets.Kind;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.testing.ChildJvm;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@EnabledOnOs(OS.LINUX) // where the system takes a whole reply though its client is not reading
class LingeringTest {
    /** More than a client's receive buffer holds, and less than the server's send buffer. */
    private static final int REPLY_BYTES = 200_000;

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final List<AutoCloseable> opened = new ArrayList<>();

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    private static Socket clientWithUnreadRequest(SocketAddress server) throws IOException {
        var client = new Socket();
        client.setReceiveBufferSize(16_384);
        client.connect(server);
        client.getOutputStream().write(1);
        return client;
    }

    private static Promise<?> reply(AsyncSocket socket) {
        return socket.setOption(StandardSocketOptions.SO_SNDBUF, REPLY_BYTES).write(ByteBuffer.allocate(REPLY_BYTES));
    }

    /** Sends a byte before each read, as a client with more requests does. */
    private static int readWhileSending(Socket client) throws IOException {
        int total = 0;
        for (int count = 0; count >= 0; count = client.getInputStream().read(new byte[8192])) {
            total += count;
            client.getOutputStream().write(1);
        }
        return total;
    }

    private enum Ending {
        CLOSE,
        CLOSE_READER,
        WORK_ENDS,
        CANCEL,
        TIMEOUT,
        CLOSE_LOOP,
        GRACE_RUNS_OUT
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void n3_howeverASocketIsClosedItsReplyArrivesAndItsLoopWaitsForNothing(Kind kind) throws Exception {
        for (Ending ending : Ending.values()) {
            EventLoop loop = kind.loop(test);
            Resolver<AsyncSocket> replied = Promise.resolver();
            Resolver<String> work = Promise.resolver();
            try (var server = AsyncServerSocket.bind(ANY_PORT).join();
                    var client = clientWithUnreadRequest(server.localAddress())) {
                Promise<?> serving = Promise.startOn(
                        loop,
                        () -> server.serve(socket -> reply(socket).then(sent -> {
                            replied.resolve(socket);
                            return work.promise();
                        })));
                AsyncSocket socket = replied.promise().join();
                switch (ending) {
                    case CLOSE -> socket.close();
                    case CLOSE_READER -> socket.reader().close();
                    case WORK_ENDS -> work.resolve("done");
                    case CANCEL -> serving.cancel();
                    case TIMEOUT -> serving.timeout(ofMillis(1)).settled().join();
                    case CLOSE_LOOP -> loop.close();
                    case GRACE_RUNS_OUT -> loop.closeGracefully(ofMillis(1));
                }
                eventually().until(() -> isClosed(socket));
                work.resolve("done");
                server.close();
                if (ending != Ending.CLOSE_LOOP && ending != Ending.GRACE_RUNS_OUT) {
                    assertThat(loop.closeGracefully(ofSeconds(30))).isTrue();
                }

                assertThat(readWhileSending(client)).as("%s", ending).isEqualTo(REPLY_BYTES);
            }
        }
    }

    private static boolean isClosed(AsyncSocket socket) {
        return socket.write(ByteBuffer.allocate(0))
                .settled()
                .join()
                .failed()
                .exists(ClosedChannelException.class::isInstance);
    }

    @Test
    void n3_lingeringTakesNoVirtualTimeAndLeavesNoWait() throws Exception {
        EventLoop loop = test.newLoop(EventLoop.builder().virtualTime());
        try (var server = AsyncServerSocket.bind(ANY_PORT).join();
                var client = clientWithUnreadRequest(server.localAddress())) {
            Promise.startOn(loop, () -> Promise.using(server.accept(), LingeringTest::reply))
                    .then(closed -> Promise.startOn(loop, () -> Promise.sleep(ofHours(1))))
                    .join();

            assertThat(loop.stats().channelWaits()).isZero();
            assertThat(readWhileSending(client)).isEqualTo(REPLY_BYTES);
        }
    }

    @Test
    void n3_aUnixClientReadsTheEndAndNoResetAndALingeringSocketRefusesEveryCall(@TempDir Path dir) {
        async(test.loop(), () -> {
                    try (var server = await(AsyncServerSocket.bind(UnixDomainSocketAddress.of(dir.resolve("s"))));
                            var client = await(AsyncSocket.connect(server.localAddress()))) {
                        AsyncSocket served = await(server.accept());
                        await(send(client, "unread"));
                        await(send(served, "reply"));

                        served.close();

                        assertThat(readToEnd(client)).asString().isEqualTo("reply");
                        for (Promise<?> call : List.of(
                                served.read(ByteBuffer.allocate(1)),
                                served.reader().readLine(),
                                send(served, "more"),
                                served.shutdownOutput())) {
                            assertThatThrownBy(() -> await(call)).isInstanceOf(ClosedChannelException.class);
                        }
                        assertThatThrownBy(() -> served.setOption(StandardSocketOptions.SO_SNDBUF, 4096))
                                .hasMessageContaining("the socket is closed");
                    }
                })
                .join();
    }

    @Test
    void n3_aLingerOfZeroStillResets() {
        Sockets.connected(test.loop(), (client, served) -> {
            await(send(client, "x"));
            client.setOption(StandardSocketOptions.SO_LINGER, 0).close();

            assertThatThrownBy(() -> readToEnd(served)).hasMessageContaining("reset");
        });
    }

    @Test
    void n3_theJvmsExitWaitsForAReplyThatIsStillOnItsWay() throws Exception {
        try (var listener = ServerSocketChannel.open()
                .setOption(StandardSocketOptions.SO_RCVBUF, 16_384)
                .bind(ANY_PORT)) {
            String port = Integer.toString(listener.socket().getLocalPort());
            Promise<String> child =
                    Promise.blocking(() -> ChildJvm.run(WritesAndExits.class, List.of(), ofSeconds(50), port));
            try (var peer = listener.accept();
                    var exitSignal = listener.accept()) {
                assertThat(exitSignal.read(ByteBuffer.allocate(1))).isEqualTo(-1);
                // For longer than a JVM takes to halt, after which a write would fail.
                eventually().during(ofMillis(600)).until(() -> peer.write(ByteBuffer.allocate(1)) == 1);

                assertThat(readWhileSending(peer.socket())).isEqualTo(REPLY_BYTES);
            }
            assertThat(child.join()).contains("closed");
        }
    }

    static final class WritesAndExits {
        public static void main(String[] args) throws Exception {
            var address = new InetSocketAddress(((InetSocketAddress) ANY_PORT).getAddress(), Integer.parseInt(args[0]));
            Async.run(() -> Promise.using(AsyncSocket.connect(address), LingeringTest::reply));
            System.out.println("closed");
            // The test reads only once the exit has begun.
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                try {
                    SocketChannel.open(address).close();
                } catch (IOException error) {
                    throw new AssertionError(error);
                }
            }));
            System.exit(0);
        }
    }

    private record Pair(SocketChannel client, SocketChannel closing) {}

    private Pair closedBy(Lingering lingering) throws IOException {
        try (var listener = ServerSocketChannel.open().bind(ANY_PORT)) {
            var pair = new Pair(SocketChannel.open(listener.getLocalAddress()), listener.accept());
            opened.add(pair.client);
            pair.closing.configureBlocking(false);
            lingering.close(pair.closing);
            return pair;
        }
    }

    @Test
    void n3_aClientThatClosesEndsTheLingeringAndTooManyEndTheOldest() throws Exception {
        var lingering = new Lingering(ofHours(1), ofHours(1), 2);
        List<Pair> pairs = List.of(closedBy(lingering), closedBy(lingering), closedBy(lingering));
        assertThat(pairs).map(pair -> pair.closing.isOpen()).containsExactly(false, true, true);

        pairs.get(2).client.close();

        eventually().until(() -> !pairs.get(2).closing.isOpen());
        assertThat(pairs.get(1).closing.isOpen()).isTrue();
    }

    @Test
    void n3_aSilentClientIsGivenUp() throws Exception {
        Pair pair = closedBy(new Lingering(ofMillis(20), ofHours(1), 2));

        eventually().until(() -> !pair.closing.isOpen() && !pair.closing.isRegistered());
    }

    @Test
    void n3_aClientThatTricklesIsGivenUp() throws Exception {
        Pair pair = closedBy(new Lingering(ofHours(1), ofMillis(50), 2));

        eventually()
                .untilAsserted(() -> assertThatThrownBy(() -> pair.client.write(ByteBuffer.allocate(1)))
                        .isInstanceOf(IOException.class));
    }

    @Test
    void n3_aClientThatFloodsIsGivenUp() throws Exception {
        Pair pair = closedBy(new Lingering(ofHours(1), ofHours(1), 2));
        ByteBuffer mebibyte = ByteBuffer.allocate(1 << 20);

        assertThatThrownBy(() -> {
                    for (int sent = 0; sent < 128; sent++) {
                        pair.client.write(mebibyte.clear());
                    }
                })
                .isInstanceOf(IOException.class);
    }

    @Test
    void n3_manyShortConnectionsNeedFewDescriptors() throws Exception {
        assertThat(ChildJvm.runWithDescriptors(200, ShortConnections.class, ofSeconds(50)))
                .isEqualToIgnoringWhitespace("1000 replies");
    }

    static final class ShortConnections {
        public static void main(String[] args) throws Exception {
            int replies = 0;
            try (EventLoop loop = EventLoop.builder().stallThreshold(ofHours(1)).build();
                    var server = AsyncServerSocket.bind(ANY_PORT).join()) {
                loop.execute(() -> server.serve(socket -> send(socket, "x")));
                for (int i = 0; i < 1000; i++) {
                    try (var client = clientWithUnreadRequest(server.localAddress())) {
                        replies += client.getInputStream().readAllBytes().length;
                    }
                }
            }
            System.out.println(replies + " replies");
        }
    }
}
