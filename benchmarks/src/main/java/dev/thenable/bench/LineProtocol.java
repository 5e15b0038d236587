package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.io.AsyncReader;
import dev.thenable.net.AsyncServerSocket;
import dev.thenable.net.AsyncSocket;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import io.vavr.control.Option;
import io.vertx.core.parsetools.RecordParser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * A server on one loop answers each line with a line, over loopback. An operation is one request from {@link LineClients},
 * which load both sides from another thread. Both sides limit a line to 64 KiB.
 */
@Threadless
@SuppressWarnings("NullAway.Init") // JMH calls the setup methods
@OperationsPerInvocation(LineClients.CONNECTIONS * LineClients.REQUESTS)
public class LineProtocol extends Row {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @Benchmark
    public void thenable(ThenableSide side) throws IOException {
        side.clients.load();
    }

    @Benchmark
    public void vertx(VertxSide side) throws IOException {
        side.clients.load();
    }

    static String answer(String request) {
        return "VALUE " + request.substring("GET ".length()) + "\n";
    }

    private static Promise<?> converse(AsyncSocket socket) {
        return async(() -> {
            AsyncReader in = socket.reader();
            for (Option<String> line = await(in.readLine()); line.isDefined(); line = await(in.readLine())) {
                await(socket.write(ByteBuffer.wrap(answer(line.get()).getBytes(UTF_8))));
            }
        });
    }

    /** A server, and clients that are connected to it. */
    public static class ThenableSide extends Loops.ThenableLoop {
        private AsyncServerSocket server;
        LineClients clients;

        @Setup
        public void connect() throws IOException {
            server = AsyncServerSocket.bind(new InetSocketAddress(LOOPBACK, 0)).join();
            Promise.startOn(loop, () -> server.serve(LineProtocol::converse));
            clients = new LineClients(server.localAddress());
        }

        @TearDown
        public void hangUp() throws IOException {
            clients.close();
            server.close();
        }
    }

    /** A server, and clients that are connected to it. */
    public static class VertxSide extends Loops.VertxLoop {
        LineClients clients;

        @Setup
        public void connect() throws IOException {
            int port = vertx.createNetServer()
                    .connectHandler(socket -> RecordParser.newDelimited("\n", socket)
                            .maxRecordSize(64 * 1024)
                            .handler(line -> socket.write(answer(line.toString()))))
                    .listen(0, LOOPBACK.getHostAddress())
                    .await()
                    .actualPort();
            clients = new LineClients(new InetSocketAddress(LOOPBACK, port));
        }

        @TearDown
        public void hangUp() throws IOException {
            clients.close();
        }
    }
}
