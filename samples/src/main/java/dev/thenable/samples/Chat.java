package dev.thenable.samples;

import static dev.thenable.promise.Async.await;

import dev.thenable.loop.EventLoop;
import dev.thenable.net.AsyncServerSocket;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options and the output of {@link ChatRoom}. */
@Command(
        name = "chat",
        description = {
            "Runs a chat server on loopback, until Ctrl-C. Each line that a client sends goes to all of them.",
            "A client that falls 1 MiB behind, or sends a line of more than 64 KiB, is dropped."
        },
        showDefaultValues = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
@Threadless
final class Chat implements Callable<Integer> {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Duration GRACE = Duration.ofSeconds(3);

    @Spec
    CommandSpec spec;

    @Option(
            names = "--port",
            paramLabel = "N",
            defaultValue = "7777",
            description = "Where to listen. 0 takes any free port.")
    int port;

    @Override
    public Integer call() throws Exception {
        Samples.requireBetween(spec, "--port", port, 0, 65_535);
        PrintWriter out = spec.commandLine().getOut();
        try {
            Async.runMain(() -> {
                var server = await(AsyncServerSocket.bind(new InetSocketAddress(LOOPBACK, port)));
                // Ctrl-C closes the loop of main at once, so the room has a loop of its own.
                EventLoop roomLoop = EventLoop.create();
                ChatRoom room = new ChatRoom();
                try (server) {
                    int chosen = ((InetSocketAddress) server.localAddress()).getPort();
                    out.println("Ctrl-C stops the server. Join with: nc " + LOOPBACK.getHostAddress() + " " + chosen);
                    await(Promise.startOn(roomLoop, () -> server.serve(room::attend))
                            .shield());
                } finally {
                    roomLoop.execute(room::sayGoodbye);
                    boolean allLeft = await(Promise.blocking(() -> roomLoop.closeGracefully(GRACE)));
                    out.println(allLeft ? "Stopped." : "Stopped, and dropped the clients that were not reading.");
                }
            });
            return ExitCode.OK;
        } catch (IOException error) {
            spec.commandLine().getErr().println("chat: " + error.getMessage() + ". Try another --port, or 0 for any.");
            return ExitCode.SOFTWARE;
        }
    }
}
