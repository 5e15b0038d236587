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
import java.util.concurrent.Callable;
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
        long start = System.nanoTime();
        try (var server = await(AsyncServerSocket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)));
                EventLoop serverLoop = EventLoop.create()) {
            Promise<?> serving = Promise.startOn(serverLoop, () -> EchoServer.serve(server));
            try {
                Async.run(() -> Promise.race(serving, load(server.localAddress())));
            } finally {
                serving.cancel();
            }
        } catch (IOException error) {
            spec.commandLine().getErr().println("echo: " + error.getMessage() + ". Try fewer --connections.");
            return 1;
        }
        spec.commandLine()
                .getOut()
                .printf(
                        "%,d round trips on %,d connections, every byte right, in %.2f s%n",
                        (long) connections * trips, connections, (System.nanoTime() - start) / 1e9);
        return 0;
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
            for (int trip = 0; trip < trips; trip++) {
                await(socket.write(sent.clear().putInt(client).putInt(trip).flip()));
                for (received.clear(); received.hasRemaining(); ) {
                    if (await(socket.read(received)) < 0) {
                        throw new EOFException("The server hung up");
                    }
                }
                if (!received.flip().equals(sent.flip())) {
                    throw new IllegalStateException("Client " + client + " got other bytes than it sent");
                }
            }
        });
    }
}
