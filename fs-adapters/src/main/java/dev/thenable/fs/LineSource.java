package dev.thenable.fs;

import static java.util.Objects.requireNonNull;

import dev.thenable.io.internal.CodingErrors;
import dev.thenable.io.internal.LineDecoder;
import dev.thenable.stream.AsyncStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * A file as lines. A batch is the lines that end within one read, so those of a pipe arrive as they are written. Each of
 * its items is the lines of one slice of that read, so that a line needs no promise of its own.
 */
final class LineSource extends InputSource<Iterator<String>> {
    private static final int FIRST_READ_BYTES = 8 * 1024;

    /**
     * The JVM vectorises decoding only once it has been called some thousands of times, which whole reads would take
     * gigabytes to reach. A slice also stays in the processor's nearest cache.
     */
    private static final int SLICE_BYTES = 8 * 1024;

    private final LineDecoder decoder;

    /** Between reads, holds the bytes of a character that was cut in two. */
    private ByteBuffer bytes = ByteBuffer.allocate(FIRST_READ_BYTES);

    private LineSource(Path path, Charset charset) {
        super(path);
        decoder = new LineDecoder(charset.newDecoder(), 0, LineDecoder.MAX_LINE_BYTES, new Faults(path, charset));
    }

    static AsyncStream<String> stream(Path path, Charset charset) {
        requireNonNull(charset, "charset is null; leave it out for UTF-8");
        return ReadAhead.stream(path, () -> new LineSource(path, charset))
                .flatMap(lines -> AsyncStream.from(() -> lines));
    }

    @Override
    public Batch<Iterator<String>> read() throws IOException {
        int count = in().read(bytes.array(), bytes.position(), bytes.remaining());
        boolean atEnd = count < 0;
        List<Iterator<String>> slices = decodeUpTo(bytes.position() + Math.max(count, 0), atEnd);
        makeRoom();
        IOException error = decoder.error();
        return new Batch<>(slices.iterator(), atEnd || error != null, error);
    }

    private List<Iterator<String>> decodeUpTo(int filled, boolean atEnd) {
        List<Iterator<String>> slices = new ArrayList<>();
        bytes.limit(0);
        do {
            bytes.limit(Math.min(bytes.limit() + SLICE_BYTES, filled));
            slices.add(decoder.lines(bytes, atEnd && bytes.limit() == filled));
        } while (bytes.limit() < filled && decoder.error() == null);
        return slices;
    }

    /** The buffer grows while reads fill it, so that a small file needs only a small one. */
    private void makeRoom() {
        boolean grow = bytes.limit() == bytes.capacity() && bytes.capacity() < BATCH_BYTES;
        bytes = grow ? ByteBuffer.allocate(2 * bytes.capacity()).put(bytes) : bytes.compact();
    }

    private record Faults(Path path, Charset charset) implements LineDecoder.Faults {
        @Override
        public IOException lineTooLong() {
            return new FileSystemException(
                    path.toString(),
                    null,
                    "has a line longer than " + (LineDecoder.MAX_LINE_BYTES >> 20) + " MiB, the limit for lines."
                            + " Read it with AsyncFiles.chunks.");
        }

        @Override
        public IOException badBytes(CharacterCodingException error, long offset) {
            return CodingErrors.explained(
                    error,
                    path + ": not valid " + charset + " at byte offset " + offset
                            + ". Pass the charset that the file was saved in, or use chunks.");
        }
    }
}
