package dev.thenable.samples;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.net.AsyncServerSocket;
import dev.thenable.net.AsyncSocket;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A server written with await: one body for each connection. */
@Threadless
final class EchoServer {
    private EchoServer() {}

    /** Runs until the server is closed and its clients have left. Cancelling it drops them. */
    static Promise<@Nullable Void> serve(AsyncServerSocket server) {
        return server.serve(EchoServer::echo);
    }

    private static Promise<@Nullable Void> echo(AsyncSocket socket) {
        return async(() -> {
            ByteBuffer buffer = ByteBuffer.allocate(4096);
            try {
                while (await(socket.read(buffer.clear())) >= 0) {
                    await(socket.write(buffer.flip()));
                }
            } catch (IOException clientGone) {
                // Clients hang up all the time, so this is not worth a report.
            }
        });
    }
}
