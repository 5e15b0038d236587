package dev.thenable.io;

import dev.thenable.io.internal.ByteSource;
import dev.thenable.io.internal.ReturnedBytes;
import dev.thenable.io.internal.ReturnedBytes.Span;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A reader's buffer, which grows only as bytes arrive. Guarded by its {@link ReaderCalls}. */
final class UnreadBytes {
    /** The most that one call may ask for. */
    static final int MAX_REQUEST_BYTES = 1 << 30;

    /** Larger reads are no faster. */
    static final int MAX_READ_BYTES = 64 * 1024;

    /** Small, since a server has one for each connection. */
    private static final int FIRST_READ_BYTES = 1024;

    /** A call's value, and what it takes to put its bytes back. */
    record Taken<T>(T value, ByteBuffer bytes, List<Span> spans) {}

    private final ByteSource source;
    private final ReturnedBytes returned = new ReturnedBytes();
    private ByteBuffer bytes = ByteBuffer.allocate(0);

    /** How many bytes at the front of the buffer are copies of {@link #returned}. The next call copies the rest. */
    private int copied;

    private long version;
    private boolean ended;

    UnreadBytes(ByteSource source) {
        this.source = source;
    }

    long offset() {
        return returned.offset();
    }

    /** Null if the source must be waited for. */
    <T> @Nullable Taken<T> take(ReadRequest<T> request) throws IOException {
        if (copied < returned.size()) {
            copyReturned();
            version++;
        }
        int length;
        while ((length = request.lengthIn(bytes, offset(), version, ended)) == ReadRequest.NEEDS_MORE) {
            if (!fill()) {
                return null;
            }
        }
        byte[] front = new byte[length];
        bytes.get(bytes.position(), front);
        Taken<T> taken = new Taken<>(request.valueOf(front), ByteBuffer.wrap(front), returned.take(length));
        bytes.position(bytes.position() + length);
        copied = returned.size();
        version++;
        shrink();
        return taken;
    }

    void putBack(Taken<?> taken) {
        returned.putBack(taken.spans, taken.bytes);
    }

    void drop() {
        bytes = ByteBuffer.allocate(0);
        returned.clear();
        copied = 0;
    }

    private void copyReturned() {
        int size = returned.size();
        bytes.position(bytes.position() + copied);
        if (bytes.position() < size) {
            bytes = ByteBuffer.allocate(size + bytes.remaining())
                    .position(size)
                    .put(bytes)
                    .position(size);
        }
        bytes.position(bytes.position() - size);
        returned.copyTo(bytes.slice());
        copied = size;
    }

    private boolean fill() throws IOException {
        makeRoom();
        int start = bytes.position();
        int end = bytes.limit();
        int count = 0;
        try {
            count = source.read(bytes.limit(Math.min(bytes.capacity(), end + MAX_READ_BYTES))
                    .position(end));
        } finally {
            bytes.position(start).limit(end + Math.max(count, 0));
        }
        ended = count < 0;
        return count != 0;
    }

    private void makeRoom() {
        if (bytes.limit() == bytes.capacity()) {
            // The read that filled it may have had more to give.
            int forReads = Math.min(
                    Math.max(2 * Math.min(bytes.capacity(), MAX_READ_BYTES), FIRST_READ_BYTES), MAX_READ_BYTES);
            int forRequest = (int) Math.min(2L * bytes.remaining(), MAX_REQUEST_BYTES + MAX_READ_BYTES);
            resize(Math.max(forReads, forRequest));
        } else if (!bytes.hasRemaining()) {
            bytes.clear().flip();
        }
    }

    /** One large frame must not cost a connection its room for good. */
    private void shrink() {
        if (bytes.capacity() > 2 * MAX_READ_BYTES && bytes.remaining() <= MAX_READ_BYTES) {
            resize(MAX_READ_BYTES);
        }
    }

    private void resize(int capacity) {
        bytes = (capacity == bytes.capacity()
                        ? bytes.compact()
                        : ByteBuffer.allocate(capacity).put(bytes))
                .flip();
    }
}
