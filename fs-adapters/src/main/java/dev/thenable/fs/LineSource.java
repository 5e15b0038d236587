package dev.thenable.fs;

import static java.util.Objects.requireNonNull;

import dev.thenable.stream.AsyncStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/** A file as lines. A batch is the lines that end within one read, so those of a pipe arrive as they are written. */
final class LineSource extends InputSource<String> {
    private static final int MAX_LINE_BYTES = 64 << 20;
    private static final int FIRST_READ_BYTES = 8 * 1024;
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private final Path path;
    private final CharsetDecoder decoder;

    /** Between reads, holds the bytes of a character that was cut in two. */
    private ByteBuffer bytes = ByteBuffer.allocate(FIRST_READ_BYTES);

    private CharBuffer chars = CharBuffer.allocate(0);
    private long bytesDecoded;

    /** Dropped if it comes next: the byte-order mark at the start, LF after CR, and otherwise -1. */
    private int redundant = BYTE_ORDER_MARK;

    /** The line whose end has not been read yet. In pieces, since a growing buffer would take three times the room. */
    private final List<String> unfinished = new ArrayList<>();

    /** Exact for reads that lie wholly inside the line. At its two ends a char counts as one byte. */
    private long unfinishedBytes;

    private LineSource(Path path, CharsetDecoder decoder) throws IOException {
        super(path);
        this.path = path;
        this.decoder = decoder;
    }

    static AsyncStream<String> stream(Path path, Charset charset) {
        requireNonNull(charset, "charset is null; leave it out for UTF-8");
        return ReadAhead.stream(path, () -> new LineSource(path, charset.newDecoder()));
    }

    @Override
    public Batch<String> read() throws IOException {
        int count = in.read(bytes.array(), bytes.position(), bytes.remaining());
        boolean atEnd = count < 0;
        bytes.position(bytes.position() + Math.max(count, 0)).flip();
        CoderResult result = decode(atEnd);
        int consumed = bytes.position();
        bytesDecoded += consumed;
        makeRoom();

        IOException error = result.isError() ? badBytes(result) : null;
        String text = takeText();
        if (atEnd && error == null && endsInMidLine(text)) {
            text += '\n'; // The file has no final newline.
        }
        return new Batch<>(finishedLines(text, consumed), atEnd || error != null, error);
    }

    private CoderResult decode(boolean atEnd) {
        // Room for the most that the bytes, and whatever the decoder has held back, can come to.
        int room = (int) Math.ceil((bytes.capacity() + 16) * (double) decoder.maxCharsPerByte());
        chars = chars.capacity() < room ? CharBuffer.allocate(room) : chars.clear();
        CoderResult result = decoder.decode(bytes, chars, atEnd);
        return atEnd && !result.isError() ? decoder.flush(chars) : result;
    }

    /** The buffer grows while reads fill it, so that a small file needs only a small one. */
    private void makeRoom() {
        boolean grow = bytes.limit() == bytes.capacity() && bytes.capacity() < BATCH_BYTES;
        bytes = grow ? ByteBuffer.allocate(2 * bytes.capacity()).put(bytes) : bytes.compact();
    }

    private String takeText() {
        if (chars.flip().hasRemaining()) {
            chars.position(chars.get(0) == redundant ? 1 : 0);
            redundant = chars.get(chars.limit() - 1) == '\r' ? '\n' : -1;
        }
        return chars.toString();
    }

    private boolean endsInMidLine(String text) {
        return text.isEmpty() ? !unfinished.isEmpty() : !endsLine(text.charAt(text.length() - 1));
    }

    private static boolean endsLine(char c) {
        return c == '\n' || c == '\r';
    }

    private Iterator<String> finishedLines(String text, int consumed) throws FileSystemException {
        int end = text.length();
        while (end > 0 && !endsLine(text.charAt(end - 1))) {
            end--;
        }
        if (end == 0) {
            keepUnfinished(text, unfinished.isEmpty() ? text.length() : consumed);
            return Collections.emptyIterator();
        }
        var lines = new LineSplitter(text, end);
        String head = lines.next();
        keepUnfinished(head, head.length());
        lines.putBack(String.join("", unfinished));
        unfinished.clear();
        unfinishedBytes = 0;
        keepUnfinished(text.substring(end), text.length() - end);
        return lines;
    }

    private void keepUnfinished(String piece, int size) throws FileSystemException {
        unfinishedBytes += size;
        if (unfinishedBytes > MAX_LINE_BYTES) {
            unfinished.clear();
            throw new FileSystemException(
                    path.toString(),
                    null,
                    "has a line longer than " + (MAX_LINE_BYTES >> 20) + " MiB, the limit for lines."
                            + " Read it with AsyncFiles.chunks.");
        }
        if (!piece.isEmpty()) {
            unfinished.add(piece);
        }
    }

    private IOException badBytes(CoderResult result) {
        try {
            result.throwException();
            throw new AssertionError(result);
        } catch (CharacterCodingException error) {
            return FileErrors.explained(
                    error,
                    path + ": not valid " + decoder.charset() + " at byte offset " + bytesDecoded
                            + ". Pass the charset that the file was saved in, or use chunks.");
        }
    }
}
