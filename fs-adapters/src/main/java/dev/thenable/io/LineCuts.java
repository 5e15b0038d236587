package dev.thenable.io;

import dev.thenable.io.internal.CodingErrors;
import io.vavr.control.Option;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.MalformedInputException;

/** The cuts of one reader's {@code readLine} in one charset. They run under the reader's lock, which guards the fields. */
final class LineCuts {
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    final Charset charset;
    private LineEnds ends;
    private CharsetDecoder decoder;

    /** Where the first line begins, which may have a byte-order mark. */
    private long firstOffset = -1;

    LineCuts(Charset charset) {
        this.charset = charset;
        this.ends = charset.equals(LineEnds.OF_UTF_8.charset) ? LineEnds.OF_UTF_8 : new LineEnds(charset);
        this.decoder = charset.newDecoder();
    }

    Cut<Option<String>> next(int maxBytes) {
        return new Line(maxBytes);
    }

    private final class Line implements Cut<Option<String>> {
        private final int maxBytes;

        /** Bytes known to hold no LF, so that a line which arrives in pieces is searched once. */
        private int length;

        /** How many characters end the line that was found. */
        private int ending;

        Line(int maxBytes) {
            this.maxBytes = maxBytes;
        }

        @Override
        public void startOver() {
            length = 0;
        }

        @Override
        public int lengthIn(ByteBuffer unread, long offset, boolean ended) throws IOException {
            if (firstOffset < 0) {
                firstOffset = offset;
            }
            if (offset == firstOffset) {
                takeByteOrderOf(unread);
            }
            int start = unread.position();
            int width = ends.width();
            while (length + width <= unread.remaining() && !ends.isLf(unread, start + length)) {
                length += width;
            }
            boolean hasLf = length + width <= unread.remaining();
            int textBytes = length > 0 && ends.isCr(unread, start + length - width) ? length - width : length;
            if (textBytes > maxBytes) {
                throw new IOException("A line is longer than the limit of " + maxBytes + " bytes."
                        + " Pass a larger one to readLine(charset, maxBytes), or read it with chunks().");
            }
            if (!hasLf && !ended) {
                return NEEDS_MORE;
            }
            int taken = hasLf ? length + width : unread.remaining();
            ending = hasLf ? (taken - textBytes) / width : 0;
            return taken;
        }

        @Override
        public Option<String> valueOf(byte[] bytes, long offset) throws CharacterCodingException {
            CharBuffer line = decode(ByteBuffer.wrap(bytes), offset);
            return line.hasRemaining()
                    ? Option.some(line.limit(line.limit() - ending).toString())
                    : Option.none();
        }
    }

    private void takeByteOrderOf(ByteBuffer text) {
        LineEnds marked = ends.inByteOrderOf(text);
        if (!marked.equals(ends)) {
            ends = marked;
            decoder = marked.charset.newDecoder();
        }
    }

    /** The line's ending is decoded too, and the decoder is not reset, since a charset may keep state between lines. */
    private CharBuffer decode(ByteBuffer line, long offset) throws CharacterCodingException {
        CharBuffer text = CharBuffer.allocate((int) Math.ceil(line.remaining() * (double) decoder.maxCharsPerByte()));
        try {
            CoderResult result = decoder.decode(line, text, false);
            if (result.isError()) {
                result.throwException();
            }
            if (line.hasRemaining()) {
                throw new MalformedInputException(line.remaining());
            }
            text.flip();
            boolean marked = offset == firstOffset && text.hasRemaining() && text.get(0) == BYTE_ORDER_MARK;
            return text.position(marked ? 1 : 0);
        } catch (CharacterCodingException error) {
            throw CodingErrors.explained(
                    error,
                    "The input is not valid " + charset + " at byte offset " + (offset + line.position())
                            + ". Pass the charset that it was written in to readLine(charset, maxBytes).");
        }
    }
}
