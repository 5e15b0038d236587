package dev.thenable.net;

import static java.util.Objects.requireNonNull;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import io.vavr.CheckedFunction1;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Listens for TCP or Unix connections without blocking. Any thread may use it.
 *
 * <pre>{@code
 * try (var server = await(AsyncServerSocket.bind(new InetSocketAddress("127.0.0.1", 7000)))) {
 *     await(server.serve(socket -> socket.write(UTF_8.encode("Hello, " + socket.remoteAddress() + "\n"))));
 * }
 * }</pre>
 *
 * <p>Each call waits on the event loop that is current there, and closing that loop cancels it. A null argument throws
 * {@link NullPointerException}.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncServerSocket implements AutoCloseable {
    /** The system lowers this to its own limit. The JDK's default of 50 drops connections in any burst. */
    private static final int BACKLOG = 65_535;

    private final ServerSocketChannel channel;
    private final SocketAddress localAddress;
    private final Operations accepts;

    /** Held while the channel is closed and its file removed. */
    private final Object closing = new Object();

    /** The loops whose selectors may know the channel. Any thread. */
    private final Set<EventLoop> loops = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    /** Connections that nobody received, by their number. Under the lock of {@link #accepts}, like the next two. */
    private final TreeMap<Long, AsyncSocket> returned = new TreeMap<>();

    private long acceptedSoFar;

    private AsyncServerSocket(ServerSocketChannel channel) throws IOException {
        this.channel = channel;
        this.localAddress = channel.getLocalAddress();
        this.accepts = new Operations(channel, SelectionKey.OP_ACCEPT);
    }

    /**
     * Starts to listen. Up to 65,535 connections may wait to be accepted, or the system's limit if that is less.
     *
     * <p>A name that can't be found rejects with {@link java.net.UnknownHostException}. A server that nobody
     * receives is closed.
     *
     * @param address an {@link InetSocketAddress}, where port 0 takes any free port, or a {@link
     *     UnixDomainSocketAddress}. An unresolved name is looked up off the loop, and its first address is used.
     * @return the server, which the caller must close. It rejects with a {@link java.net.BindException} that names the
     *     address if that is in use.
     */
    public static Promise<AsyncServerSocket> bind(SocketAddress address) {
        return Opening.lookUp(address)
                .then(resolved -> Promise.create(result -> {
                    try {
                        result.handOver(listen(resolved.get(0)), AsyncServerSocket::close);
                    } catch (IOException error) {
                        throw Opening.naming(resolved.get(0), error);
                    }
                }));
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

    /**
     * Accepts one connection. Several calls are served in order, and cancelling one leaves the server open. A
     * connection that nobody receives goes to the next call. Most servers want {@link #serve serve} instead.
     *
     * @return a promise of the connection, which the caller must close. It rejects with a
     *     {@link ClosedChannelException} once the server is closed, and with another {@link IOException} if the system
     *     refuses, as when the process is out of descriptors.
     */
    public Promise<AsyncSocket> accept() {
        loops.add(EventLoop.current());
        return accepts.add(new Accept());
    }

    /**
     * Accepts connections, and calls a function for each, until the server is closed. The connections that are
     * open then go on to their end. Cancelling the returned promise, as a {@code timeout} does, cancels them instead, and
     * leaves the server open.
     *
     * <pre>{@code
     * Promise<Void> serving = server.serve(socket -> socket.reader().lines()
     *         .forEachThen(line -> socket.write(UTF_8.encode(line.toUpperCase() + "\n")))
     *         .catchError(IOException.class, clientGone -> null));
     * }</pre>
     *
     * <p>A connection's error goes to the loop's error handler, and the other connections go on. That includes the {@link
     * IOException} of a client that hangs up, so catch that where it is no news. One that comes just as its connection is
     * cancelled can be reported all the same, since the catch is cancelled too. When an accept fails, as it does while
     * the process is out of descriptors, the first failure in a row is reported too, and the server tries again every
     * 100 ms.
     *
     * @param connection runs on the loop that is current at this call, and returns the promise of the connection's work.
     *     The socket is closed when that work has ended, so it must include the last write.
     * @return a promise that fulfils once the server has been closed and all its connections have ended. After a cancel,
     *     {@code andFinally}, {@code finallyThen} and a scope wait for the connections.
     * @throws NullPointerException if the function is null
     */
    public Promise<@Nullable Void> serve(CheckedFunction1<? super AsyncSocket, ? extends Promise<?>> connection) {
        return Serving.start(this, requireNonNull(connection, "connection is null; pass a function of the socket"));
    }

    /** {@return the address listened on, with the port that was chosen} */
    public SocketAddress localAddress() {
        return localAddress;
    }

    /**
     * Stops listening, and removes a Unix socket's file. The port is free when this returns. Pending accepts reject with
     * {@link AsynchronousCloseException}. Connections stay open, and {@link #serve} waits for its own to end.
     *
     * @throws UncheckedIOException if the system fails to close the socket, or to remove its file
     */
    @Override
    public void close() {
        try {
            closeOnce();
            freePort(); // at every call, since another thread's may not have got this far
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        } finally {
            accepts.failAll();
            closeReturned();
        }
    }

    private void closeReturned() {
        synchronized (accepts) {
            returned.values().forEach(AsyncSocket::close);
            returned.clear();
        }
    }

    /** A later call must not remove the file, which may be the next server's by then. */
    private void closeOnce() throws IOException {
        synchronized (closing) {
            if (channel.isOpen()) {
                channel.close();
                if (localAddress instanceof UnixDomainSocketAddress unix) {
                    Files.deleteIfExists(unix.getPath());
                }
            }
        }
    }

    /** A loop lets go of a closed channel when it is asked to accept on it. */
    private void freePort() {
        for (EventLoop loop : loops.toArray(new EventLoop[0])) {
            try {
                loop.whenReady(channel, SelectionKey.OP_ACCEPT, () -> {}).cancel();
            } catch (RejectedExecutionException | UncheckedIOException closedOrNoSelector) {
                // It has let go all the same, or never had the channel.
            }
        }
    }

    private final class Accept implements Taking<AsyncSocket> {
        private @Nullable AsyncSocket socket;
        private long number;

        @Override
        public boolean attempt() throws IOException {
            Map.Entry<Long, AsyncSocket> oldest = channel.isOpen() ? returned.pollFirstEntry() : null;
            if (oldest != null) {
                number = oldest.getKey();
                socket = oldest.getValue();
                return true;
            }
            SocketChannel accepted = channel.accept();
            if (accepted == null) {
                return false;
            }
            number = acceptedSoFar++;
            socket = AsyncSocket.over(accepted);
            return true;
        }

        @Override
        public AsyncSocket value() {
            return requireNonNull(socket);
        }

        @Override
        public void giveBack() {
            if (channel.isOpen()) {
                returned.put(number, value());
            } else {
                value().close();
            }
        }
    }
}
