package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.net.AsyncServerSocket;
import dev.thenable.net.AsyncSocket;
import dev.thenable.promise.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;

/** Server and clients on one loop, over loopback. An operation is one round trip of one byte, which is checked. */
@OperationsPerInvocation(EchoTrips.CONNECTIONS * EchoTrips.TRIPS)
public class EchoTrips extends Row {
    static final int CONNECTIONS = 100;
    static final int TRIPS = 100;
    private static final String LOOPBACK = "127.0.0.1";

    @Benchmark
    public void thenable(ThenableSide side) {
        Promise.startOn(
                        side.loop,
                        () -> Promise.mapConcurrent(
                                side.clients, CONNECTIONS, client -> trips(client, ByteBuffer.allocate(1), TRIPS)))
                .join();
    }

    private static Promise<?> trips(AsyncSocket socket, ByteBuffer buffer, int left) {
        if (left == 0) {
            return Promise.resolve();
        }
        return socket.write(buffer.clear().put(0, (byte) left))
                .then(sent -> socket.read(buffer.clear().put(0, (byte) 0)))
                .then(count -> {
                    check(left, buffer.get(0));
                    return trips(socket, buffer, left - 1);
                });
    }

    @Benchmark
    public void vertx(VertxSide side) throws Exception {
        var done = new CountDownLatch(CONNECTIONS);
        side.executor.execute(() -> side.clients.forEach(client -> {
            int[] left = {TRIPS};
            client.handler(reply -> {
                check(left[0], reply.getByte(0));
                if (--left[0] == 0) {
                    done.countDown();
                } else {
                    client.write(Buffer.buffer(1).appendByte((byte) left[0]));
                }
            });
            client.write(Buffer.buffer(1).appendByte((byte) TRIPS));
        }));
        if (!done.await(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
            throw new AssertionError("A reply was wrong or missing");
        }
    }

    /** Connected sockets. */
    public static class ThenableSide extends Loops.ThenableLoop {
        final List<AsyncSocket> clients = new ArrayList<>();

        @Setup
        public void connect() {
            async(loop, () -> {
                        try (var server =
                                await(AsyncServerSocket.bind(InetSocketAddress.createUnresolved(LOOPBACK, 0)))) {
                            for (int i = 0; i < CONNECTIONS; i++) {
                                clients.add(await(AsyncSocket.connect(server.localAddress())));
                                echo(await(server.accept()), ByteBuffer.allocateDirect(1024));
                            }
                        }
                    })
                    .join();
        }

        private static void echo(AsyncSocket socket, ByteBuffer buffer) {
            socket.read(buffer.clear())
                    .then(count -> socket.write(buffer.flip()))
                    .thenAccept(sent -> echo(socket, buffer));
        }
    }

    /** Connected sockets. */
    public static class VertxSide extends Loops.VertxLoop {
        final List<NetSocket> clients = new ArrayList<>();
        private final io.vertx.core.net.NetClient client = vertx.createNetClient();

        @Setup
        public void connect() {
            int port = vertx.createNetServer()
                    .connectHandler(socket -> socket.handler(socket::write))
                    .listen(0, LOOPBACK)
                    .await()
                    .actualPort();
            for (int i = 0; i < CONNECTIONS; i++) {
                clients.add(client.connect(port, LOOPBACK).await());
            }
        }
    }
}
