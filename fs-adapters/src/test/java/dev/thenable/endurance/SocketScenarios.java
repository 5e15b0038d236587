package dev.thenable.endurance;

import static dev.thenable.promise.Async.await;

import dev.thenable.loop.EventLoop;
import dev.thenable.net.AsyncServerSocket;
import dev.thenable.net.AsyncSocket;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** The soak's work on sockets, with the echo servers that it talks to: one on loopback, one on a Unix socket. */
final class SocketScenarios {
    /** A closed TCP connection keeps its port for a minute, so they are rationed, and the rest go by the Unix socket. */
    private static final long NANOS_BETWEEN_TCP_CONNECTIONS = 20_000_000;

    private final EventLoop serverLoop;
    private final Ledger ledger;
    private final AsyncServerSocket tcp;
    private final AsyncServerSocket unix;
    private final AtomicLong nextTcp = new AtomicLong(System.nanoTime());
    private volatile boolean closed;

    SocketScenarios(Path dir, EventLoop serverLoop, Ledger ledger) {
        this.serverLoop = serverLoop;
        this.ledger = ledger;
        tcp = listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        unix = listen(UnixDomainSocketAddress.of(dir.resolve("echo")));
    }

    Map<String, Scenario> all() {
        return Map.of("socket", this::exchange);
    }

    int acceptsPendingOn(EventLoop loop) {
        return loop.equals(serverLoop) ? 2 : 0;
    }

    void close() {
        closed = true;
        tcp.close();
        unix.close();
    }

    private Promise<Integer> exchange(Trial trial) {
        trial.cancelsItsParts();
        // Now and then more than the socket's buffers hold, so that a write has to wait.
        byte[] message = new byte[trial.size * (trial.oneIn(20) ? 40_000 : 100)];
        ThreadLocalRandom.current().nextBytes(message);
        Runnable release = trial.lease();
        return Promise.using(
                AsyncSocket.connect(nextAddress()),
                socket -> Async.scope(tasks -> {
                    tasks.own(socket.write(ByteBuffer.wrap(message)).then(sent -> socket.shutdownOutput()));
                    ByteBuffer echo = ByteBuffer.allocate(message.length + 1);
                    int count;
                    do {
                        // Owned, because an await that is cancelled before it waits leaves its promise alone (A3).
                        count = trial.orFail(await(tasks.own(socket.read(echo))));
                    } while (count >= 0);
                    return echo.flip().equals(ByteBuffer.wrap(message)) ? trial.size : -1;
                }),
                socket -> {
                    socket.close();
                    release.run();
                    return Promise.resolve();
                });
    }

    private SocketAddress nextAddress() {
        long now = System.nanoTime();
        long due = nextTcp.get();
        boolean byTcp = now - due >= 0 && nextTcp.compareAndSet(due, now + NANOS_BETWEEN_TCP_CONNECTIONS);
        return (byTcp ? tcp : unix).localAddress();
    }

    private AsyncServerSocket listen(SocketAddress address) {
        AsyncServerSocket server = AsyncServerSocket.bind(address).join();
        serverLoop.execute(() -> server.serve(this::serve).onSettled((nothing, error) -> {
            if (!closed) {
                ledger.fault("serving ended", error != null ? error : new AssertionError("with the server open"));
            }
        }));
        return server;
    }

    /** A client that was cancelled hangs up at any point, which is an {@link IOException} here. */
    private Promise<?> serve(AsyncSocket socket) {
        ledger.leases.incrementAndGet();
        return echo(socket, ByteBuffer.allocate(32 * 1024))
                .catchError(IOException.class, hungUp -> null)
                .andFinally(ledger.leases::decrementAndGet);
    }

    private static Promise<Void> echo(AsyncSocket socket, ByteBuffer buffer) {
        return socket.read(buffer.clear())
                .then(count -> count < 0
                        ? Promise.resolve()
                        : socket.write(buffer.flip()).then(sent -> echo(socket, buffer)));
    }
}
