package dev.thenable.net;

import static java.util.Objects.requireNonNull;

import dev.thenable.io.AsyncReader;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ReadPendingException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A TCP or Unix socket whose calls never block. Any thread may use it, and each call waits on the loop that is current
 * there. Leave a buffer alone until its call has settled. TCP sockets have {@code TCP_NODELAY} set.
 *
 * <pre>{@code
 * try (AsyncSocket socket = await(AsyncSocket.connect("localhost", 6379))) {
 *     await(socket.write(UTF_8.encode("PING\r\n")));
 *     Option<String> reply = await(socket.reader().readLine().timeout(ofSeconds(5)));
 * }
 * }</pre>
 *
 * <p>A failure of the connection rejects a call with an {@link IOException}, and after {@link #close} that is a
 * {@link ClosedChannelException}. Closing a loop cancels the calls that wait on it. Cancelling a read or a write never
 * closes the socket. A null argument throws {@link NullPointerException}.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncSocket implements AutoCloseable {
    /** A peer is not trusted with more memory than this. */
    private static final int MAX_LINE_BYTES = 64 * 1024;

    private final SocketChannel channel;
    private final SocketAddress localAddress;
    private final SocketAddress remoteAddress;
    private final SocketInput input;
    private final SocketOutput output;

    /** The channel may stay open for a while longer, in {@link Lingering}. */
    private final AtomicBoolean closed = new AtomicBoolean();

    /** Made by the first thread to ask, under the lock of {@link #input}. */
    private volatile @Nullable AsyncReader reader;

    private AsyncSocket(SocketChannel channel) throws IOException {
        this.channel = channel;
        this.localAddress = channel.getLocalAddress();
        this.remoteAddress = channel.getRemoteAddress();
        this.input = new SocketInput(channel, closed);
        this.output = new SocketOutput(channel, closed);
    }

    /** Takes a connected channel over, even if it throws. */
    static AsyncSocket over(SocketChannel channel) throws IOException {
        try {
            channel.configureBlocking(false);
            Options.setDefaults(channel);
            return new AsyncSocket(channel);
        } catch (IOException error) {
            channel.close();
            throw error;
        }
    }

    /**
     * Connects by TCP, as {@link #connect(SocketAddress)} does with an unresolved address.
     *
     * @param host a name or an IP address
     * @return a promise of the socket, which the caller must close
     * @throws IllegalArgumentException if {@code port} is not from 0 to 65535
     */
    public static Promise<AsyncSocket> connect(String host, int port) {
        requireNonNull(host, "host is null; pass a name or an IP address");
        return connect(InetSocketAddress.createUnresolved(host, port));
    }

    /**
     * Connects to an {@link InetSocketAddress} or a {@link UnixDomainSocketAddress}. Cancelling gives the attempt up,
     * and a socket that nobody receives is closed.
     *
     * <p>An unresolved name is looked up off the loop, and its addresses are tried in order: the next as soon as one has
     * failed, or beside it after 250 ms. The first to answer wins.
     *
     * <p>A name that can't be found rejects with {@link java.net.UnknownHostException}. To limit the wait, put a
     * {@code timeout} on the promise.
     *
     * @return the socket, which the caller must close. If no address answers it rejects with the first error, such as a
     *     {@link java.net.ConnectException} that names the address, and the others are suppressed in that.
     */
    public static Promise<AsyncSocket> connect(SocketAddress address) {
        return Opening.lookUp(address).then(addresses -> Promise.create(result -> Connector.start(addresses, result)));
    }

    /**
     * Reads the bytes that have arrived, as soon as there is one. To read by line or by count, use {@link #reader}.
     *
     * <pre>{@code
     * ByteBuffer buffer = ByteBuffer.allocate(8192);
     * while (await(socket.read(buffer.clear())) != -1) {
     *     await(socket.write(buffer.flip()));
     * }
     * }</pre>
     *
     * <p>A read whose count nobody receives, as after a timeout or a lost {@code select}, takes no bytes: the buffer's
     * position is put back, and the next read gets them. That happens on the loop of the read, so after a cancel from
     * another thread, reuse the buffer only on that loop.
     *
     * @param into where to put the bytes; its position advances past them
     * @return a promise of the number of bytes read, which is at least 1, or of -1 once the peer has stopped sending
     * @throws ReadPendingException if another read is pending
     * @throws IllegalStateException if the {@link #reader} has read from this socket
     * @throws IllegalArgumentException if the buffer is full or read-only
     */
    public Promise<Integer> read(ByteBuffer into) {
        if (!requireNonNull(into, "into is null; pass a buffer").hasRemaining() || into.isReadOnly()) {
            throw new IllegalArgumentException("The buffer is full or read-only. Call clear() or compact() first.");
        }
        return input.read(into);
    }

    /**
     * {@return this socket's reader, for reading by line or by count} Every call gives the same one. It reads ahead, so
     * {@link #read} throws once you have used it.
     *
     * <pre>{@code
     * AsyncReader in = socket.reader();
     * int size = Integer.parseInt(await(in.readLine()).get());
     * byte[] message = await(in.readExactly(size).timeout(ofSeconds(5)));
     * }</pre>
     *
     * <p>A call that is cancelled or times out loses no byte. A line may have 64 KiB, unless the call gives a limit of its
     * own. Closing the reader closes the socket, but the end of its {@code lines()} or {@code chunks()} does not, so you
     * can still reply.
     */
    public AsyncReader reader() {
        AsyncReader made = reader;
        return made != null ? made : makeReader();
    }

    private AsyncReader makeReader() {
        synchronized (input) {
            AsyncReader made = reader;
            if (made == null) {
                made = new SocketBytes(this, input).newReader(MAX_LINE_BYTES);
                reader = made;
            }
            return made;
        }
    }

    /**
     * Writes all that remains in the buffer, after any earlier writes, and fulfils when the system has taken it. Writes
     * queue without limit, so await each, or watch {@link #queuedBytes}.
     *
     * <p>A write that is cancelled before its first byte is dropped. One that is cancelled partway ends the socket's
     * output, since the peer could not tell where the next message starts: the peer reads the end of the stream, and later
     * writes reject with an {@link IOException} that says why. Reading goes on. To stop waiting and still send it all, use
     * {@code write(from).shield().timeout(limit)}.
     *
     * @param from the bytes, which are not copied; its position advances past them
     * @return a promise that fulfils once the system has every byte, which does not mean that the peer has. It rejects
     *     with an {@link IOException} if the connection has failed or its output has ended.
     */
    public Promise<@Nullable Void> write(ByteBuffer from) {
        requireNonNull(from, "from is null; pass a buffer");
        input.noteWrite();
        return output.write(from);
    }

    /**
     * {@return how many bytes of pending writes the system has not yet taken} It grows when the peer reads more slowly
     * than this side writes, once the system's own buffers are full. A cancelled write stops counting in a microtask of
     * its loop.
     *
     * <pre>{@code
     * if (subscriber.queuedBytes() > 1 << 20) {
     *     subscriber.close(); // it has stopped reading
     * }
     * }</pre>
     */
    public long queuedBytes() {
        return output.queuedBytes();
    }

    /**
     * Tells the peer, after any earlier writes, that no more will come. Reading goes on, and later writes reject.
     * Cancelling it while it waits for those writes leaves the output open.
     *
     * @return a promise that fulfils once the output has ended
     */
    public Promise<@Nullable Void> shutdownOutput() {
        return output.shutdown();
    }

    /** {@return the peer's address, even after closing} That of a Unix socket's client has an empty path. */
    public SocketAddress remoteAddress() {
        return remoteAddress;
    }

    /** {@return this end's address, even after closing} That of a Unix socket's client has an empty path. */
    public SocketAddress localAddress() {
        return localAddress;
    }

    /**
     * Sets an option at once, as in {@code socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true)}. On a connection
     * that the peer has just reset it has no effect, and the next read or write fails.
     *
     * @param option one of {@link java.net.StandardSocketOptions}, or of the JDK's extended options
     * @return this socket
     * @throws UnsupportedOperationException if this kind of socket has no such option
     * @throws IllegalArgumentException if the value is not valid for the option
     * @throws UncheckedIOException if the socket is closed, or the system refuses
     */
    public <V> AsyncSocket setOption(SocketOption<V> option, V value) {
        requireNonNull(option, "option is null; pass one of StandardSocketOptions");
        requireNonNull(value, "value is null; pass the option's value");
        try {
            if (closed.get()) {
                throw new ClosedChannelException();
            }
            Options.set(channel, option, value, Options.RESET_REFUSES_OPTIONS);
        } catch (IOException error) {
            String reason = closed.get() ? "the socket is closed" : error.getMessage();
            throw new UncheckedIOException("Could not set " + option.name() + " to " + value + ": " + reason, error);
        }
        return this;
    }

    /**
     * Closes the socket now. Pending calls reject with {@link AsynchronousCloseException}, and later ones with
     * {@link ClosedChannelException}. The {@link #reader} first gives what it had read ahead: close that to drop it.
     *
     * <p>The bytes of every write that has fulfilled are still sent, even if input is unread, so await the last write
     * first. For that the connection lingers in the background, and discards input, until the peer closes too. It gives
     * up after 5 s of silence, 15 s in all, 16 MiB, or 1,024 newer such connections. The JVM's exit waits for it too, for
     * 1 s of silence or 5 s in all. With {@code SO_LINGER} set to 0 the connection is reset at once.
     *
     * <p>If this is called outside the socket's loop, or on a hosted one, the descriptor may stay for 250 ms. Closing again
     * does no harm.
     *
     * @throws UncheckedIOException if the system fails to close the socket
     */
    @Override
    public void close() {
        boolean wasClosed = closed.getAndSet(true);
        input.failAll();
        output.failAll();
        if (wasClosed) {
            return;
        }
        if (output.hasSentAny()) {
            Lingering.SHARED.close(channel);
            return;
        }
        try {
            channel.close();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
