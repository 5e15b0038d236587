package dev.thenable.net;

import dev.thenable.promise.Promise;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Listens for TCP or Unix connections without blocking. Any thread may use it. */
public final class AsyncServerSocket implements AutoCloseable {
    /** The system lowers this to its own limit. The JDK's default of 50 drops connections in any burst. */
    private static final int BACKLOG = 65_535;

    private final ServerSocketChannel channel;
    private final SocketAddress localAddress;
    private final Operations accepts;
    private final AtomicBoolean closed = new AtomicBoolean();

    private AsyncServerSocket(ServerSocketChannel channel) throws IOException {
        this.channel = channel;
        this.localAddress = channel.getLocalAddress();
        this.accepts = new Operations(channel, SelectionKey.OP_ACCEPT);
    }

    /**
     * Listens on an {@link InetSocketAddress}, which is looked up off the loop if unresolved, or on a
     * {@link UnixDomainSocketAddress}. Port 0 takes any free port.
     */
    public static Promise<AsyncServerSocket> bind(SocketAddress address) {
        // A server that was just closed keeps its port until the loop's next turn.
        Promise<SocketAddress> lookup = Opening.lookUp(address).finallyThen(() -> Promise.sleep(Duration.ZERO));
        return Opening.after(lookup, (resolved, result) -> {
            AsyncServerSocket server = listen(resolved);
            if (!result.resolve(server)) {
                server.close();
            }
        });
    }

    private static AsyncServerSocket listen(SocketAddress address) throws IOException {
        ServerSocketChannel channel = address instanceof UnixDomainSocketAddress
                ? ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                : ServerSocketChannel.open();
        try {
            channel.configureBlocking(false);
            return new AsyncServerSocket(channel.bind(address, BACKLOG));
        } catch (IOException | RuntimeException error) {
            channel.close();
            throw error;
        }
    }

    /** {@return the next connection, which the caller must close} Several calls are served in order. */
    public Promise<AsyncSocket> accept() {
        return accepts.add(result -> {
            SocketChannel accepted = channel.accept();
            if (accepted == null) {
                return false;
            }
            AsyncSocket socket = AsyncSocket.over(accepted);
            if (!result.resolve(socket)) {
                socket.close(); // C5
            }
            return true;
        });
    }

    /** {@return the address listened on, with the port that was chosen} */
    public SocketAddress localAddress() {
        return localAddress;
    }

    /**
     * Stops listening, and removes a Unix socket's file. Pending accepts reject with
     * {@link AsynchronousCloseException}. Connections that were accepted stay open.
     */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        try {
            channel.close();
            if (localAddress instanceof UnixDomainSocketAddress unix) {
                Files.deleteIfExists(unix.getPath());
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        } finally {
            accepts.failAll();
        }
    }
}
