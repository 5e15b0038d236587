package dev.thenable.io.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns bytes into lines, the same ones wherever the bytes were cut. LF, CRLF and CR end a line, and a byte-order mark
 * at the start is dropped. One thread uses it at a time.
 */
public final class LineDecoder {
    public static final int MAX_LINE_BYTES = 64 << 20;
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    /** Words the errors for the kind of input. */
    public interface Faults {
        IOException lineTooLong();

        IOException badBytes(CharacterCodingException error, long offset);
    }

    private final CharsetDecoder decoder;
    private final int maxLineBytes;
    private final Faults faults;

    private CharBuffer chars = CharBuffer.allocate(0);
    private long offset;
    private @Nullable IOException error;

    /** Dropped if it comes next: the byte-order mark at the start, LF after CR, and otherwise -1. */
    private int redundant;

    /** The line whose end has not been read yet. In pieces, since a growing buffer would take three times the room. */
    private final List<String> unfinished = new ArrayList<>();

    private long unfinishedBytes;

    /** @param offset how many bytes of the input came before */
    public LineDecoder(CharsetDecoder decoder, long offset, int maxLineBytes, Faults faults) {
        this.decoder = decoder;
        this.offset = offset;
        this.maxLineBytes = maxLineBytes;
        this.faults = faults;
        this.redundant = offset == 0 ? BYTE_ORDER_MARK : -1;
    }

    /**
     * {@return the lines that end within the bytes} Those of a character that was cut in two stay in the buffer. Pass no
     * more than the limit at once, since a line that lies wholly inside is not measured.
     */
    public Iterator<String> lines(ByteBuffer bytes, boolean atEnd) {
        String text = decode(bytes, atEnd);
        return finishedLines(atEnd && error == null && endsInMidLine(text) ? text + '\n' : text);
    }

    /** {@return what is wrong with the input after the lines given so far, if anything} */
    public @Nullable IOException error() {
        return error;
    }

    private String decode(ByteBuffer bytes, boolean atEnd) {
        // Room for the most that the bytes, and whatever the decoder has held back, can come to.
        int room = (int) Math.ceil((bytes.remaining() + 16) * (double) decoder.maxCharsPerByte());
        chars = chars.capacity() < room ? CharBuffer.allocate(room) : chars.clear();
        int start = bytes.position();
        CoderResult result = decoder.decode(bytes, chars, atEnd);
        offset += bytes.position() - start;
        try {
            if (result.isError()) {
                result.throwException();
            } else if (atEnd) {
                decoder.flush(chars);
            }
        } catch (CharacterCodingException badBytes) {
            error = faults.badBytes(badBytes, offset);
        }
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

    private Iterator<String> finishedLines(String text) {
        int end = text.length();
        while (end > 0 && !endsLine(text.charAt(end - 1))) {
            end--;
        }
        if (end == 0) {
            keepUnfinished(text);
            return Collections.emptyIterator();
        }
        var lines = new LineSplitter(text, end);
        if (!keepUnfinished(lines.next())) {
            return Collections.emptyIterator();
        }
        lines.putBack(String.join("", unfinished));
        unfinished.clear();
        unfinishedBytes = 0;
        keepUnfinished(text.substring(end));
        return lines;
    }

    /** False past the limit. In a charset other than UTF-8 a char counts as one byte. */
    private boolean keepUnfinished(String piece) {
        unfinishedBytes += decoder.charset().equals(UTF_8) ? piece.getBytes(UTF_8).length : piece.length();
        if (unfinishedBytes > maxLineBytes) {
            unfinished.clear();
            error = faults.lineTooLong();
            return false;
        }
        if (!piece.isEmpty()) {
            unfinished.add(piece);
        }
        return true;
    }
}
