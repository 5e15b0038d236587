package dev.thenable.io;

import dev.thenable.io.internal.ByteSource;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A reader's buffer, which grows only as bytes arrive. Guarded by its {@link Input}. */
final class UnreadBytes {
    /** The most that one call may ask for. */
    static final int MAX_CUT_BYTES = 1 << 30;

    /** Larger reads are no faster. */
    static final int MAX_READ_BYTES = 64 * 1024;

    /** Small, since a server has one for each connection. */
    private static final int FIRST_READ_BYTES = 1024;

    private final ByteSource source;
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private long offset;
    private boolean ended;

    UnreadBytes(ByteSource source) {
        this.source = source;
    }

    long offset() {
        return offset;
    }

    /** False if the source must be waited for. The bytes stay unread unless the resolver takes them (N1). */
    <T> boolean give(Cut<T> cut, Resolver<T> result) throws IOException {
        do {
            int start = bytes.position();
            T found = cut.from(bytes, offset, ended);
            if (found != null) {
                if (result.resolve(found)) {
                    offset += bytes.position() - start;
                    shrink();
                } else {
                    bytes.position(start);
                }
                return true;
            }
        } while (fill());
        return false;
    }

    void drop() {
        bytes = ByteBuffer.allocate(0);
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
            int forCut = (int) Math.min(2L * bytes.remaining(), MAX_CUT_BYTES + MAX_READ_BYTES);
            resize(Math.max(forReads, forCut));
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
