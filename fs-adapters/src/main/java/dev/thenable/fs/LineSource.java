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
import java.util.Iterator;

/** A file as lines. A batch is the lines that end within one read, so those of a pipe arrive as they are written. */
final class LineSource extends InputSource<String> {
    private static final int FIRST_READ_BYTES = 8 * 1024;

    private final LineDecoder decoder;

    /** Between reads, holds the bytes of a character that was cut in two. */
    private ByteBuffer bytes = ByteBuffer.allocate(FIRST_READ_BYTES);

    private LineSource(Path path, Charset charset) throws IOException {
        super(path);
        decoder = new LineDecoder(charset.newDecoder(), 0, LineDecoder.MAX_LINE_BYTES, new Faults(path, charset));
    }

    static AsyncStream<String> stream(Path path, Charset charset) {
        requireNonNull(charset, "charset is null; leave it out for UTF-8");
        return ReadAhead.stream(path, () -> new LineSource(path, charset));
    }

    @Override
    public Batch<String> read() throws IOException {
        int count = in.read(bytes.array(), bytes.position(), bytes.remaining());
        boolean atEnd = count < 0;
        Iterator<String> lines = decoder.lines(
                bytes.position(bytes.position() + Math.max(count, 0)).flip(), atEnd);
        makeRoom();
        IOException error = decoder.error();
        return new Batch<>(lines, atEnd || error != null, error);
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
