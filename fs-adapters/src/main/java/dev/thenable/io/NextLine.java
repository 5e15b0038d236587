package dev.thenable.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thenable.io.internal.CodingErrors;
import io.vavr.control.Option;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Set;

/**
 * The line that {@code readLine} gives next. What follows it may be no text at all, so the decoder gets one byte at a
 * time until it has given an LF. The decoder is never reset, and a call goes on where a cancelled one stopped, since a
 * charset may keep state, such as the byte order. Guarded by the reader's lock.
 */
final class NextLine {
    private static final char BYTE_ORDER_MARK = '\uFEFF';
    private static final CharBuffer NO_TEXT = CharBuffer.allocate(0);

    /** By their standards the bytes 10 and 13 are LF and CR and nothing else, so a line can be decoded in one go. */
    private static final Set<Charset> ASCII_BASED = Set.of(UTF_8, ISO_8859_1, US_ASCII);

    final Charset charset;
    private final CharsetDecoder decoder;
    private final boolean isAsciiBased;

    /** Where the first line begins, which may have a byte-order mark. */
    private long firstOffset = -1;

    // The search so far, which holds for one version of the unread bytes.
    private long searchedVersion = -1;
    private long lineOffset;
    private int searchedBytes;
    private int decodedBytes;
    private int bytesBeforeEnding;
    private boolean hasLf;
    private CharBuffer text = NO_TEXT;

    NextLine(Charset charset) {
        this.charset = charset;
        this.decoder = charset.newDecoder();
        this.isAsciiBased = ASCII_BASED.contains(charset);
    }

    ReadRequest<Option<String>> request(int maxBytes) {
        return new ReadRequest<>() {
            @Override
            public int lengthIn(ByteBuffer unread, long offset, long version, boolean ended) throws IOException {
                if (version != searchedVersion) {
                    startOver(offset, version);
                }
                search(unread, maxBytes);
                if (!hasLf && !ended) {
                    return NEEDS_MORE;
                }
                decode(unread, searchedBytes, true);
                return searchedBytes;
            }

            @Override
            public Option<String> valueOf(byte[] bytes) {
                return takeText();
            }
        };
    }

    private void startOver(long offset, long version) {
        firstOffset = firstOffset < 0 ? offset : firstOffset;
        lineOffset = offset;
        searchedVersion = version;
        searchedBytes = 0;
        decodedBytes = 0;
        bytesBeforeEnding = 0;
        hasLf = false;
        text = NO_TEXT;
    }

    private void search(ByteBuffer unread, int maxBytes) throws IOException {
        while (!hasLf && searchedBytes < unread.remaining() && bytesBeforeEnding <= maxBytes) {
            if (isAsciiBased) {
                note(unread.get(unread.position() + searchedBytes), searchedBytes, searchedBytes + 1);
            } else {
                int start = decodedBytes;
                decode(unread, searchedBytes + 1, false);
                if (decodedBytes > start) {
                    note(text.position() == 0 ? 0 : text.get(text.position() - 1), start, decodedBytes);
                }
            }
            searchedBytes++;
        }
        if (bytesBeforeEnding > maxBytes) {
            throw new IOException("A line is longer than the limit of " + maxBytes + " bytes."
                    + " Pass a larger one to readLine(charset, maxBytes), or read it with chunks().");
        }
    }

    /** The bytes from start to end are that character. */
    private void note(int character, int start, int end) {
        if (character == '\n') {
            hasLf = true;
        } else {
            bytesBeforeEnding = character == '\r' ? start : end;
        }
    }

    /** Adds to the text what the bytes up to that length complete. */
    private void decode(ByteBuffer unread, int length, boolean isWholeLine) throws CharacterCodingException {
        ByteBuffer bytes = unread.slice(unread.position(), length).position(decodedBytes);
        int room = (int) Math.ceil(bytes.remaining() * (double) decoder.maxCharsPerByte());
        if (text.remaining() < room) {
            text = CharBuffer.allocate(text.position() + Math.max(room, text.position() / 2))
                    .put(text.array(), 0, text.position());
        }
        CoderResult result = decoder.decode(bytes, text, false);
        decodedBytes = bytes.position();
        try {
            if (result.isError()) {
                result.throwException();
            } else if (bytes.hasRemaining() && isWholeLine) {
                CoderResult.malformedForLength(bytes.remaining()).throwException();
            }
        } catch (CharacterCodingException error) {
            throw CodingErrors.explained(
                    error,
                    "The input is not valid " + charset + " at byte offset " + (lineOffset + decodedBytes)
                            + ". Pass the charset that it was written in to readLine(charset, maxBytes).");
        }
    }

    private Option<String> takeText() {
        char[] chars = text.array();
        int end = text.position();
        int start = lineOffset == firstOffset && end > 0 && chars[0] == BYTE_ORDER_MARK ? 1 : 0;
        int ending = !hasLf ? 0 : end > 1 && chars[end - 2] == '\r' ? 2 : 1;
        Option<String> line =
                start == end ? Option.none() : Option.some(new String(chars, start, end - ending - start));
        text = NO_TEXT;
        searchedVersion = -1;
        return line;
    }
}
