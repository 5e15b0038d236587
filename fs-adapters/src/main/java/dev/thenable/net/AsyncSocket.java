package dev.thenable.net;

import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ReadPendingException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * A TCP or Unix socket whose calls never block. Any thread may use it, and each call waits on the loop that is current
 * there. Leave a buffer alone until its call has settled. TCP sockets have {@code TCP_NODELAY} set.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncSocket implements AutoCloseable {
    /** The JDK copies all of a heap buffer for every attempt, which would make a large write quadratic. */
    private static final int MAX_BYTES_PER_CALL = 256 * 1024;

    /** Then a read waits for the loop's next turn, so that a fast sender can't keep the loop to itself. */
    private static final int MAX_READS_WITHOUT_WAITING = 64;

    private final SocketChannel channel;
    private final Operations reads;
    private final Operations writes;
    private final Operations connects;

    /** Touched under the lock of {@link #reads}. */
    private int readsWithoutWaiting;

    private AsyncSocket(SocketChannel channel) {
        this.channel = channel;
        this.reads = new Operations(channel, SelectionKey.OP_READ);
        this.writes = new Operations(channel, SelectionKey.OP_WRITE);
        this.connects = new Operations(channel, SelectionKey.OP_CONNECT);
    }

    /** Takes the channel over, even if it throws. */
    static AsyncSocket over(SocketChannel channel) throws IOException {
        try {
            channel.configureBlocking(false);
            if (channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
                channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            }
            return new AsyncSocket(channel);
        } catch (IOException error) {
            channel.close();
            throw error;
        }
    }

    /** Connects by TCP. The name is looked up off the loop. */
    public static Promise<AsyncSocket> connect(String host, int port) {
        requireNonNull(host, "host is null; pass a name or an IP address");
        return connect(InetSocketAddress.createUnresolved(host, port));
    }

    /**
     * Connects to an {@link InetSocketAddress}, which is looked up off the loop if unresolved, or to a
     * {@link UnixDomainSocketAddress}. Cancelling gives the attempt up.
     */
    public static Promise<AsyncSocket> connect(SocketAddress address) {
        return Opening.after(Opening.lookUp(address), (resolved, result) -> {
            boolean unix = resolved instanceof UnixDomainSocketAddress;
            over(unix ? SocketChannel.open(StandardProtocolFamily.UNIX) : SocketChannel.open())
                    .connectTo(resolved, result);
        });
    }

    private void connectTo(SocketAddress address, Resolver<AsyncSocket> result) {
        result.onCancel(this::close);
        Promise<AsyncSocket> connecting = connects.add(attempt -> {
            boolean connected = channel.isConnectionPending() ? channel.finishConnect() : channel.connect(address);
            if (connected) {
                attempt.resolve(this);
            }
            return connected;
        });
        connecting.onSettled((socket, error) -> {
            if (error != null) {
                close();
                result.reject(Opening.naming(address, error));
            } else if (!result.resolve(this)) {
                close();
            }
        });
    }

    /**
     * Reads at least one byte into the buffer, and fulfils with the count, or with -1 once the peer has stopped sending.
     * After a cancel, the buffer's position shows whether bytes had arrived.
     *
     * @throws ReadPendingException if another read is pending
     * @throws IllegalArgumentException if the buffer is full or read-only
     */
    public Promise<Integer> read(ByteBuffer into) {
        if (!requireNonNull(into, "into is null; pass a buffer").hasRemaining() || into.isReadOnly()) {
            throw new IllegalArgumentException("The buffer is full or read-only. Call clear() or compact() first.");
        }
        return reads.add(result -> tryToRead(into, result), () -> {
            throw new SecondRead();
        });
    }

    private boolean tryToRead(ByteBuffer into, Resolver<Integer> result) throws IOException {
        int count = ++readsWithoutWaiting > MAX_READS_WITHOUT_WAITING ? 0 : advance(into, channel.read(window(into)));
        if (count == 0) {
            readsWithoutWaiting = 0;
            return false;
        }
        result.resolve(count);
        return true;
    }

    /**
     * Writes all that remains in the buffer, after any earlier writes. A cancelled write may have sent a part, as the
     * buffer's position shows, so the socket is then usually only good for closing.
     */
    public Promise<@Nullable Void> write(ByteBuffer from) {
        requireNonNull(from, "from is null; pass a buffer");
        return writes.<@Nullable Void>add(result -> {
            while (from.hasRemaining()) {
                if (advance(from, channel.write(window(from))) == 0) {
                    return false;
                }
            }
            result.resolve(null);
            return true;
        });
    }

    /** Tells the peer, after any earlier writes, that no more will come. Reading goes on. */
    public Promise<@Nullable Void> shutdownOutput() {
        return writes.<@Nullable Void>add(result -> {
            channel.shutdownOutput();
            result.resolve(null);
            return true;
        });
    }

    /**
     * Closes the socket now. Pending calls reject with {@link AsynchronousCloseException}, and later ones with
     * {@link ClosedChannelException}.
     */
    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        } finally {
            connects.failAll();
            reads.failAll();
            writes.failAll();
        }
    }

    private static ByteBuffer window(ByteBuffer buffer) {
        return buffer.slice(buffer.position(), Math.min(buffer.remaining(), MAX_BYTES_PER_CALL));
    }

    private static int advance(ByteBuffer buffer, int count) {
        buffer.position(buffer.position() + Math.max(count, 0));
        return count;
    }

    private static final class SecondRead extends ReadPendingException {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            return "A read is already pending on this socket. Wait for it, or cancel it, before the next.";
        }
    }
}
