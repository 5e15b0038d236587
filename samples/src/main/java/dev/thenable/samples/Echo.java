package dev.thenable.samples;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.loop.EventLoop;
import dev.thenable.net.AsyncServerSocket;
import dev.thenable.net.AsyncSocket;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "echo",
        description = "Starts an echo server on loopback, and loads it from another loop.",
        showDefaultValues = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
@Threadless
final class Echo implements Callable<Integer> {
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final AtomicLong begun = new AtomicLong();
    private final AtomicLong finished = new AtomicLong();
    private volatile boolean stopping;

    @Spec
    CommandSpec spec;

    @Option(names = "--connections", paramLabel = "N", defaultValue = "100", description = "How many clients at once.")
    int connections;

    @Option(names = "--trips", paramLabel = "N", defaultValue = "500", description = "Round trips for each client.")
    int trips;

    @Override
    public Integer call() throws Exception {
        Samples.requireBetween(spec, "--connections", connections, 1, 5000);
        Samples.requireBetween(spec, "--trips", trips, 1, 100_000);
        try {
            Async.runMain(() -> {
                long start = System.nanoTime();
                var server = await(AsyncServerSocket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)));
                // Ctrl-C closes the loop of main at once, so the server and the clients have their own.
                EventLoop serverLoop = EventLoop.create();
                EventLoop clientLoop = EventLoop.create();
                try (server) {
                    Promise<?> serving = Promise.startOn(serverLoop, () -> EchoServer.serve(server));
                    Promise<?> loading = Promise.startOn(clientLoop, () -> load(server.localAddress()));
                    spec.commandLine().getOut().println("Ctrl-C stops after the round trips that are under way.");
                    try {
                        await(Promise.race(serving, loading).shield());
                    } finally {
                        stopping = true;
                        await(Promise.blocking(() -> clientLoop.closeGracefully(GRACE)));
                    }
                } finally {
                    await(Promise.blocking(() -> serverLoop.closeGracefully(GRACE)));
                    report(start);
                }
            });
            return 0;
        } catch (IOException error) {
            spec.commandLine().getErr().println("echo: " + error.getMessage() + ". Try fewer --connections.");
            return 1;
        }
    }

    private void report(long start) {
        spec.commandLine()
                .getOut()
                .printf(
                        "%,d of %,d round trips on %,d connections came back right, in %.2f s%n",
                        finished.get(), begun.get(), connections, (System.nanoTime() - start) / 1e9);
    }

    private Promise<?> load(SocketAddress server) {
        return Promise.mapConcurrent(
                IntStream.range(0, connections).boxed().toList(),
                connections,
                client -> Promise.using(AsyncSocket.connect(server), socket -> talk(socket, client)));
    }

    private Promise<@Nullable Void> talk(AsyncSocket socket, int client) {
        return async(() -> {
            ByteBuffer sent = ByteBuffer.allocate(2 * Integer.BYTES);
            ByteBuffer received = ByteBuffer.allocate(sent.capacity());
            for (int trip = 0; trip < trips && !stopping; trip++) {
                begun.incrementAndGet();
                await(socket.write(sent.clear().putInt(client).putInt(trip).flip()));
                for (received.clear(); received.hasRemaining(); ) {
                    if (await(socket.read(received)) < 0) {
                        throw new EOFException("The server hung up");
                    }
                }
                if (!received.flip().equals(sent.flip())) {
                    throw new IllegalStateException("Client " + client + " got other bytes than it sent");
                }
                finished.incrementAndGet();
            }
        });
    }
}
