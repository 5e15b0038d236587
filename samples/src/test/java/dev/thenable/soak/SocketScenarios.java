package dev.thenable.soak;

import static dev.thenable.promise.Async.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.io.AsyncReader;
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
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** The soak's work on sockets, with the echo servers that it talks to: on loopback and on a Unix socket. */
final class SocketScenarios {
    /** A closed TCP connection keeps its port for a minute, so they are rationed, and the rest go by the Unix socket. */
    private static final long NANOS_BETWEEN_TCP_CONNECTIONS = 20_000_000;

    private final Loops loops;
    private final Path dir;
    private final AtomicLong servers = new AtomicLong();
    private final Ledger ledger;
    private final AsyncServerSocket tcp;
    private final AsyncServerSocket unix;
    private final AtomicLong nextTcp = new AtomicLong(System.nanoTime());
    private volatile boolean closed;

    SocketScenarios(Path dir, Loops loops, Ledger ledger) {
        this.loops = loops;
        this.dir = dir;
        this.ledger = ledger;
        tcp = listen(loops.own, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        unix = listen(loops.onPool, UnixDomainSocketAddress.of(dir.resolve("echo")));
    }

    Map<String, Scenario> all() {
        return Map.of(
                "socket", this::exchange, "reader", trial -> readBack(trial, nextAddress()), "serve", this::serveOnce);
    }

    int acceptsPendingOn(EventLoop loop) {
        return loop.equals(loops.own) || loop.equals(loops.onPool) ? 1 : 0;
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
        return Async.<Integer>async(() -> {
            try (AsyncSocket socket = await(AsyncSocket.connect(nextAddress()))) {
                return await(Async.<Integer>scope(tasks -> {
                    tasks.own(socket.write(ByteBuffer.wrap(message)).then(sent -> socket.shutdownOutput()));
                    ByteBuffer echo = ByteBuffer.allocate(message.length + 1);
                    int count;
                    do {
                        count = trial.orFail(await(socket.read(echo)));
                    } while (count >= 0);
                    return echo.flip().equals(ByteBuffer.wrap(message)) ? trial.size : -1;
                }));
            }
        });
    }

    private static Promise<Integer> readBack(Trial trial, SocketAddress server) {
        return Promise.using(
                AsyncSocket.connect(server),
                socket -> socket.write(UTF_8.encode("head" + "line\n".repeat(trial.size)))
                        .then(sent -> socket.reader().readExactly(4))
                        .then(head -> countLines(trial, socket.reader(), 0)));
    }

    private static Promise<Integer> countLines(Trial trial, AsyncReader reader, int count) {
        if (count == trial.size) {
            return Promise.resolve(count);
        }
        return reader.readLine()
                .then(line -> trial.orFail(line.contains("line"))
                        ? countLines(trial, reader, count + 1)
                        : Promise.resolve(-1));
    }

    /** A server of the trial's own, which is cancelled with its connection still open or just closed (N3). */
    private Promise<Integer> serveOnce(Trial trial) {
        if (trial.isDoomed()) {
            trial.mayDropFailures(); // closing can decide the select, and its loser counts as handled (C7, C11)
            EventLoop.current().setErrorHandler(ledger::reportedByAClosingServer);
        }
        Path path = dir.resolve("server-" + servers.incrementAndGet());
        return Promise.using(
                AsyncServerSocket.bind(UnixDomainSocketAddress.of(path)),
                server -> Promise.select(
                        readBack(trial, server.localAddress()),
                        trial.watch(server.serve(this::serve)).map(stopped -> -1)),
                server -> {
                    server.close();
                    return AsyncFiles.delete(path).catchError(NoSuchFileException.class, gone -> null);
                });
    }

    private SocketAddress nextAddress() {
        long now = System.nanoTime();
        long due = nextTcp.get();
        boolean byTcp = now - due >= 0 && nextTcp.compareAndSet(due, now + NANOS_BETWEEN_TCP_CONNECTIONS);
        return (byTcp ? tcp : unix).localAddress();
    }

    private AsyncServerSocket listen(EventLoop serverLoop, SocketAddress address) {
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
