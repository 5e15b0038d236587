package dev.thenable.samples;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.net.AsyncServerSocket;
import dev.thenable.net.AsyncSocket;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A server written with await: one body accepts, and one body serves each connection. */
@Threadless
final class EchoServer {
    private EchoServer() {}

    /** Runs until cancelled, which also closes every connection. */
    static Promise<@Nullable Void> serve(AsyncServerSocket server) {
        return Async.runScope(connections -> {
            while (true) {
                AsyncSocket socket = await(server.accept());
                connections.own(echo(socket)).andFinally(socket::close);
            }
        });
    }

    private static Promise<@Nullable Void> echo(AsyncSocket socket) {
        return async(() -> {
            ByteBuffer buffer = ByteBuffer.allocate(4096);
            try {
                while (await(socket.read(buffer.clear())) >= 0) {
                    await(socket.write(buffer.flip()));
                }
            } catch (IOException clientGone) {
                // One client's reset must not fail the scope, and with it all the others.
            }
        });
    }
}
