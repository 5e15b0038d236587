package dev.thenable.net;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.condition.OS;

/** What the tests of sockets share. */
final class Sockets {
    static final SocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    /** More than the system buffers for a peer that does not read. */
    static final int TOO_MUCH = 32 << 20;

    enum Kind {
        OWN,
        HOSTED;

        EventLoop loop(LoopExtension test) {
            return test.newLoop(
                    this == OWN ? EventLoop.builder() : EventLoop.builder().host(ForkJoinPool.commonPool()));
        }
    }

    interface Conversation {
        void between(AsyncSocket client, AsyncSocket served) throws Exception;
    }

    private Sockets() {}

    /** A loopback address that on Linux is this JVM's alone, so no other takes a port that a test has just freed. */
    static String ownHost() {
        long pid = ProcessHandle.current().pid();
        return OS.LINUX.isCurrentOs()
                ? "127." + (64 + (pid >> 16)) + "." + (pid >> 8 & 255) + "." + (pid & 255)
                : "127.0.0.1";
    }

    /** Runs the conversation as a body on the loop. */
    static void connected(EventLoop loop, Conversation conversation) {
        async(loop, () -> {
                    try (var server = await(AsyncServerSocket.bind(ANY_PORT));
                            var client = await(AsyncSocket.connect(server.localAddress()));
                            var served = await(server.accept())) {
                        conversation.between(client, served);
                    }
                })
                .join();
    }

    static Promise<Void> send(AsyncSocket socket, String text) {
        return socket.write(UTF_8.encode(text));
    }

    static byte[] readToEnd(AsyncSocket socket) throws Exception {
        var all = new ByteArrayOutputStream();
        byte[] bytes = new byte[8192];
        for (int count; (count = await(socket.read(ByteBuffer.wrap(bytes)))) >= 0; ) {
            all.write(bytes, 0, count);
        }
        return all.toByteArray();
    }
}
