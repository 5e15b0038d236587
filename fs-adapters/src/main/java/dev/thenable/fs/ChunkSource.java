package dev.thenable.fs;

import dev.thenable.stream.AsyncStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A file as arrays of one size, the last of which may be shorter. */
final class ChunkSource extends InputSource<byte[]> {
    static final int DEFAULT_BYTES = 64 * 1024;
    private static final int MAX_BYTES = 1 << 30;
    private static final int MAX_CHUNKS_IN_BATCH = 1024;

    private final int size;

    /** What was read past the last chunk. Small chunks are cut from it, as /proc/sys answers the first read alone. */
    private final ByteBuffer surplus;

    private boolean ended;

    private ChunkSource(Path path, int size) {
        super(path);
        this.size = size;
        boolean small = size < DEFAULT_BYTES && !mayWaitForEver();
        surplus = ByteBuffer.allocate(small ? DEFAULT_BYTES : 0).limit(0);
    }

    static AsyncStream<byte[]> stream(Path path, int size) {
        if (size < 1 || size > MAX_BYTES) {
            throw new IllegalArgumentException("size is " + size + "; pass a number of bytes from 1 to 1 GiB");
        }
        return ReadAhead.stream(path, () -> new ChunkSource(path, size));
    }

    @Override
    public Batch<byte[]> read() {
        // A pipe's chunk must not wait for the ones after it.
        int count = mayWaitForEver() ? 1 : Math.max(1, Math.min(BATCH_BYTES / size, MAX_CHUNKS_IN_BATCH));
        return Batch.<byte[]>collect(count, this::readChunk);
    }

    /** The array grows as it fills, so that a large size costs a small file nothing. */
    private byte @Nullable [] readChunk() throws IOException {
        byte[] chunk = new byte[ended ? 0 : Math.min(size, BATCH_BYTES)];
        int filled = 0;
        while (filled < size && !ended) {
            if (filled == chunk.length) {
                chunk = Arrays.copyOf(chunk, Math.min(size, 2 * filled));
            }
            int count = readInto(chunk, filled, Math.min(chunk.length - filled, BATCH_BYTES));
            ended = count < 0;
            filled += Math.max(count, 0);
        }
        if (filled == 0) {
            return null;
        }
        return filled == chunk.length ? chunk : Arrays.copyOf(chunk, filled);
    }

    private int readInto(byte[] chunk, int offset, int length) throws IOException {
        if (surplus.capacity() == 0) {
            return in().read(chunk, offset, length);
        }
        if (!surplus.hasRemaining()) {
            int count = in().read(surplus.array());
            if (count < 0) {
                return count;
            }
            surplus.position(0).limit(count);
        }
        int count = Math.min(length, surplus.remaining());
        surplus.get(chunk, offset, count);
        return count;
    }
}
