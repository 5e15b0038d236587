package dev.thenable.net;

import static dev.thenable.net.Sockets.ANY_PORT;
import static dev.thenable.net.Sockets.connected;
import static dev.thenable.net.Sockets.ownHost;
import static dev.thenable.net.Sockets.readToEnd;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.net.Sockets.Kind;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import io.vavr.control.Try;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConnectTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @TempDir
    Path dir;

    /** The outcome has its consumer from the start, however late the test's thread comes for it (E3). */
    private Try<AsyncSocket> connectToAny(SocketAddress... addresses) {
        return Promise.startOn(
                        test.loop(),
                        () -> Promise.<AsyncSocket>create(result -> Connector.start(List.of(addresses), result))
                                .settled())
                .join();
    }

    /** Holds a port on which nobody listens. */
    private static Socket refusing() throws IOException {
        var socket = new Socket();
        socket.bind(ANY_PORT);
        return socket;
    }

    @Test
    void eachAddressIsTriedAndEachFailureNamed() throws Exception {
        try (var first = refusing();
                var second = refusing();
                var server = AsyncServerSocket.bind(ANY_PORT).join()) {
            try (var socket = connectToAny(first.getLocalSocketAddress(), server.localAddress())
                    .get()) {
                assertThat(socket.remoteAddress()).isEqualTo(server.localAddress());
            }

            Throwable error = connectToAny(first.getLocalSocketAddress(), second.getLocalSocketAddress())
                    .getCause();

            assertThat(error).isInstanceOf(ConnectException.class).hasMessageEndingWith(":" + first.getLocalPort());
            assertThat(error.getSuppressed()).singleElement().asString().endsWith(":" + second.getLocalPort());
        }
    }

    /** Linux drops the packets for a listener whose backlog is full. The extension checks that no wait is left. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void anAddressThatNeverAnswersIsOvertakenAndGivenUp() throws Exception {
        try (var silent = ServerSocketChannel.open().bind(ANY_PORT, 1);
                var one = SocketChannel.open(silent.getLocalAddress());
                var two = SocketChannel.open(one.getRemoteAddress());
                var server = AsyncServerSocket.bind(ANY_PORT).join();
                var socket = connectToAny(two.getRemoteAddress(), server.localAddress())
                        .get()) {
            assertThat(socket.remoteAddress()).isEqualTo(server.localAddress());
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aUnixServerThatIsMissingOrHasAFullBacklogGivesTheJdksErrorWithItsAddress() {
        var address = UnixDomainSocketAddress.of(dir.resolve("s"));
        async(test.loop(), () -> {
                    assertThatThrownBy(() -> await(AsyncSocket.connect(address)))
                            .isInstanceOf(SocketException.class);
                    try (var busy = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                            .bind(address, 1)) {
                        await(AsyncSocket.connect(address)).close();
                        await(AsyncSocket.connect(address)).close();

                        assertThatThrownBy(() -> await(AsyncSocket.connect(address)))
                                .isInstanceOf(SocketException.class)
                                .hasMessageEndingWith(address.toString());

                        busy.accept().close();
                        await(AsyncSocket.connect(address)).close();
                    }
                })
                .join();
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aClosedServerRefusesClientsAndFreesItsPortEvenWhileItsLoopIsBusy(Kind kind) throws Exception {
        EventLoop loop = kind.loop(test);
        for (int round = 0; round < 20; round++) {
            AsyncServerSocket server =
                    AsyncServerSocket.bind(new InetSocketAddress(ownHost(), 0)).join();
            Promise<AsyncSocket> accept =
                    async(loop, () -> List.of(server.accept())).join().get(0);
            if (round % 2 == 0) {
                SocketChannel.open(server.localAddress()).close();
                accept.join().close();
            }
            Promise<?> handled = accept.settled();
            var checked = new CountDownLatch(1);
            if (round % 4 < 2) {
                async(loop, () -> checked.await());
            }
            try {
                server.close();

                assertThatThrownBy(
                                () -> SocketChannel.open(server.localAddress()).close())
                        .isInstanceOf(ConnectException.class);
                ServerSocketChannel.open().bind(server.localAddress()).close();
            } finally {
                checked.countDown();
            }
            handled.join();
        }
    }

    @Test
    void addressesOutliveTheSocketAndOptionsDoNot() {
        connected(test.loop(), (client, served) -> {
            assertThat(client.setOption(StandardSocketOptions.SO_LINGER, 0)).isSameAs(client);
            assertThatThrownBy(() -> client.setOption(StandardSocketOptions.SO_RCVBUF, -1))
                    .isInstanceOf(IllegalArgumentException.class);

            client.close();

            assertThatThrownBy(() -> readToEnd(served)).hasMessageContaining("reset");
            assertThat(client.localAddress()).isEqualTo(served.remoteAddress()).isNotEqualTo(served.localAddress());
            assertThat(client.remoteAddress()).isEqualTo(served.localAddress());
            assertThatThrownBy(() -> client.setOption(StandardSocketOptions.SO_KEEPALIVE, true))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessage("Could not set SO_KEEPALIVE to true: the socket is closed");
        });
    }

    @Test
    void anOptionThatMacOsRefusesAfterAResetIsNoError() throws Exception {
        List<Object> tried = new ArrayList<>();
        var reset = (NetworkChannel) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {NetworkChannel.class}, (proxy, method, args) -> {
                    if (method.getName().equals("supportedOptions")) {
                        return Set.of(StandardSocketOptions.TCP_NODELAY);
                    }
                    tried.add(args[0]);
                    throw new SocketException("Invalid argument");
                });

        Options.setDefaults(reset);
        Options.set(reset, StandardSocketOptions.SO_KEEPALIVE, true, /* resetRefusesOptions= */ true);

        assertThat(tried).containsExactly(StandardSocketOptions.TCP_NODELAY, StandardSocketOptions.SO_KEEPALIVE);
        assertThatThrownBy(() ->
                        Options.set(reset, StandardSocketOptions.SO_KEEPALIVE, true, /* resetRefusesOptions= */ false))
                .isInstanceOf(SocketException.class);
    }
}
