package dev.thenable.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thenable.io.internal.ByteSource;
import dev.thenable.io.internal.LineDecoder;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncStream;
import io.vavr.control.Option;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Reads bytes by line or by count, however they were cut on their way. Sockets and processes give one, and
 * {@link #of(InputStream)} makes one for any other source.
 *
 * <pre>{@code
 * try (AsyncReader reader = AsyncReader.of(in)) {
 *     int size = Integer.parseInt(await(reader.readLine()).get());
 *     byte[] message = await(reader.readExactly(size).timeout(ofSeconds(5)));
 * }
 * }</pre>
 *
 * <p>A call whose value nobody receives takes no bytes: the next call gets them. That holds when it fails, is cancelled,
 * times out or loses a {@code select}, even if its bytes had arrived. Any thread may use a reader, and none is blocked,
 * but it serves one call at a time. Another is rejected with {@link IllegalStateException} meanwhile. A failure of the
 * source comes after the bytes that it gave before.
 *
 * <p>The bytes go back on the loop of their call, so a call from another thread just after a cancel may come first.
 *
 * <p>The reader owns its source. It reads ahead, so nothing else may read that.
 *
 * <p>A null argument throws {@link NullPointerException}.
 */
public final class AsyncReader implements AutoCloseable {
    private final ReaderCalls calls;
    private final int maxLineBytes;

    /** For the charset that was used last. */
    private volatile @Nullable NextLine nextLine;

    /** A socket calls this too, through a method handle, since a public one would be API. */
    private AsyncReader(ByteSource source, int maxLineBytes) {
        this.calls = new ReaderCalls(source);
        this.maxLineBytes = maxLineBytes;
    }

    /**
     * {@return a reader of a stream that blocks, such as {@code System.in}} Each read runs on a daemon thread of the
     * library, and only when a call needs it. Neither cancelling nor closing waits for a read that is stuck.
     *
     * <p>The thread ends after 5 idle seconds, which a {@link java.io.PipedInputStream} takes for the death of its reader.
     * Within one JVM, pass bytes through an {@code AsyncQueue} or a {@link java.nio.channels.Pipe}.
     *
     * @param in the source, which the reader closes
     */
    public static AsyncReader of(InputStream in) {
        requireNonNull(in, "in is null; pass an InputStream");
        return new AsyncReader(new InputStreamBytes(in), LineDecoder.MAX_LINE_BYTES);
    }

    /**
     * {@return a reader of the bytes in a stream of arrays, such as a file's chunks} A read of the stream belongs to
     * the loop of the call that began it, and goes on if that call is cancelled. If that loop closes meanwhile, the reader
     * fails with a {@link java.util.concurrent.CancellationException} once its buffered bytes are used up.
     *
     * @param chunks the source, which the reader takes over and closes. An array must not change until the next is
     *     asked for.
     * @throws IllegalStateException if the stream is being read or has been taken over
     */
    public static AsyncReader of(AsyncStream<byte[]> chunks) {
        requireNonNull(chunks, "chunks is null; pass a stream of byte arrays");
        return new AsyncReader(new ChunkBytes(chunks), LineDecoder.MAX_LINE_BYTES);
    }

    /**
     * Reads a line of UTF-8, as {@link #readLine(Charset, int)} does. The limit is 64 KiB for a socket, and otherwise
     * 64 MiB.
     *
     * @return a promise of the line, or of {@code Option.none()} at the end of the input
     */
    public Promise<Option<String>> readLine() {
        return readLine(UTF_8, maxLineBytes);
    }

    /**
     * Reads up to the next LF or CRLF, or to the end of the input. A CR alone ends no line here, since telling it from
     * CRLF would take a byte of the next message. A byte-order mark before the first line is dropped.
     *
     * <pre>{@code
     * for (Option<String> line; (line = await(reader.readLine(ISO_8859_1, 1_000))).isDefined(); ) {
     *     System.out.println(line.get());
     * }
     * }</pre>
     *
     * @param charset what the line was written in
     * @param maxBytes the longest line to accept, without its ending. More than 1 GiB counts as 1 GiB.
     * @return a promise of the line without its ending, or of {@code Option.none()} at the end of the input. It rejects
     *     with an {@link IOException} as soon as the line has passed the limit, and with a
     *     {@link CharacterCodingException} if it is not valid in the charset. The line then stays unread.
     * @throws IllegalArgumentException if {@code maxBytes} is negative
     */
    public Promise<Option<String>> readLine(Charset charset, int maxBytes) {
        requireNonNull(charset, "charset is null; call readLine() for UTF-8");
        if (maxBytes < 0) {
            throw new IllegalArgumentException("maxBytes is " + maxBytes + "; pass the longest line to accept");
        }
        NextLine line = nextLine;
        if (line == null || !line.charset.equals(charset)) {
            line = new NextLine(charset);
            nextLine = line;
        }
        return calls.read(line.request(Math.min(maxBytes, UnreadBytes.MAX_REQUEST_BYTES)));
    }

    /**
     * Reads a given number of bytes. Memory is taken only as they arrive, so a peer that claims a huge message and sends
     * none costs nothing.
     *
     * <pre>{@code
     * int size = ByteBuffer.wrap(await(reader.readExactly(4))).getInt();
     * byte[] message = await(reader.readExactly(size));
     * }</pre>
     *
     * @param count from 0 to 1 GiB
     * @return a promise of a new array. It rejects with {@link EOFException} if the input ends first.
     * @throws IllegalArgumentException if {@code count} is negative or more than 1 GiB
     */
    public Promise<byte[]> readExactly(int count) {
        if (count < 0 || count > UnreadBytes.MAX_REQUEST_BYTES) {
            throw new IllegalArgumentException("count is " + count + "; pass a number of bytes from 0 to 1 GiB."
                    + " If it came from the input, check the byte order; read more than that with chunks().");
        }
        return calls.read(ReadRequest.exactly(count));
    }

    /**
     * {@return the rest of the input as lines of UTF-8} See {@link #lines(CharsetDecoder)}.
     *
     * @throws IllegalStateException if a call is pending, or a stream has taken the reader over
     */
    public AsyncStream<String> lines() {
        return lines(UTF_8.newDecoder());
    }

    /**
     * {@return the rest of the input as lines} They are split as a file's are: LF, CRLF and CR end a line, and a
     * byte-order mark at the start of the input is dropped.
     *
     * <pre>{@code
     * CharsetDecoder lenient = UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);
     * await(reader.lines(lenient).forEach(System.out::println));
     * }</pre>
     *
     * <p>The stream takes the reader over, and closes it when it ends, fails, or is cancelled or closed. A socket stays
     * open then, so that you can still reply. A line past the limit of {@link #readLine()} fails the stream with an
     * {@link IOException}, and bytes that the decoder refuses with a {@link CharacterCodingException}, after the lines
     * before them.
     *
     * @param decoder says what the charset is, and what becomes of bad bytes. It runs on the stream's loop, and nothing
     *     else may use it meanwhile.
     * @throws IllegalStateException if a call is pending, or a stream has taken the reader over
     */
    public AsyncStream<String> lines(CharsetDecoder decoder) {
        requireNonNull(decoder, "decoder is null; leave it out for UTF-8");
        return LineBatches.lines(calls, decoder, maxLineBytes);
    }

    /**
     * {@return the rest of the input, as it arrives} Each array is new, and has from 1 byte to 64 KiB. The stream takes
     * the reader over, as that of {@link #lines(CharsetDecoder)} does.
     *
     * @throws IllegalStateException if a call is pending, or a stream has taken the reader over
     */
    public AsyncStream<byte[]> chunks() {
        calls.takeOver();
        ReadRequest<Option<byte[]>> chunk = ReadRequest.atMost(UnreadBytes.MAX_READ_BYTES);
        return AsyncStream.pull(() -> calls.readForStream(chunk), calls::release);
    }

    /**
     * Closes the source, and drops the bytes that were not read. A pending call rejects with
     * {@link AsynchronousCloseException}, and later ones with {@link ClosedChannelException}. On a loop, or while a read
     * is under way, an {@code InputStream} is closed on another thread, which this does not wait for.
     */
    @Override
    public void close() {
        calls.close();
    }
}
