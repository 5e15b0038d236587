package dev.thenable.net;

import static dev.thenable.net.Sockets.ANY_PORT;
import static dev.thenable.net.Sockets.connected;
import static dev.thenable.net.Sockets.send;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.io.AsyncReader;
import dev.thenable.loop.EventLoop;
import dev.thenable.net.Sockets.Kind;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sources that never have to wait still give timers a turn. */
class FairnessTest {
    /** Few enough to be all there at once, and fewer than a socket reads before it waits anyway. */
    private static final int READY = 30;

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @ParameterizedTest
    @EnumSource(Kind.class)
    void o6_linesThatHaveArrived(Kind kind) {
        connected(kind.loop(test), (client, served) -> {
            AsyncReader reader = served.reader();
            await(send(client, "line\n".repeat(READY + 1)));
            await(reader.readLine());

            assertATimerFiresDuring(reader::readLine);
        });
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void o6_writesThatFit(Kind kind) {
        connected(kind.loop(test), (client, served) -> assertATimerFiresDuring(() -> send(client, "x")));
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void o6_clientsThatAreWaiting(Kind kind) throws Exception {
        List<SocketChannel> clients = new ArrayList<>();
        try (var server = AsyncServerSocket.bind(ANY_PORT).join()) {
            for (int i = 0; i < READY; i++) {
                clients.add(SocketChannel.open(server.localAddress()));
            }
            async(
                            kind.loop(test),
                            () -> assertATimerFiresDuring(() -> server.accept().thenAccept(AsyncSocket::close)))
                    .join();
        } finally {
            for (SocketChannel client : clients) {
                client.close();
            }
        }
    }

    /** Each item takes a millisecond at least, so no machine is fast enough to take them all in one turn. */
    private static void assertATimerFiresDuring(Supplier<Promise<?>> take) throws Exception {
        var fired = new AtomicBoolean();
        EventLoop.current().setTimeout(ZERO, () -> fired.set(true));
        for (int i = 0; i < READY && !fired.get(); i++) {
            await(take.get());
            for (long start = System.nanoTime(); System.nanoTime() - start < 1_000_000; ) {
                Thread.onSpinWait();
            }
        }
        assertThat(fired).isTrue();
    }
}
