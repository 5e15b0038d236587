package dev.thenable.fs;

import dev.thenable.io.internal.CodingErrors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;

/** Reads and writes a whole file as text. Blocks, so it is for file threads. */
final class TextFile {
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private TextFile() {}

    static String decode(Path path, byte[] content, Charset charset) throws CharacterCodingException {
        ByteBuffer bytes = ByteBuffer.wrap(content);
        try {
            return withoutByteOrderMark(charset.newDecoder().decode(bytes));
        } catch (CharacterCodingException error) {
            throw CodingErrors.explained(
                    error,
                    path + ": not valid " + charset + " at byte offset " + bytes.position()
                            + ". Pass the charset that the file was saved in, or use readAllBytes.");
        }
    }

    static Path write(Path path, String text, Charset charset, OpenOption[] options) throws IOException {
        try {
            return Files.writeString(path, text, charset, options);
        } catch (CharacterCodingException error) {
            throw unencodable(path, charset, error);
        }
    }

    static ByteBuffer encode(Path path, String text, Charset charset) throws CharacterCodingException {
        try {
            return charset.newEncoder().encode(CharBuffer.wrap(text));
        } catch (CharacterCodingException error) {
            throw unencodable(path, charset, error);
        }
    }

    private static CharacterCodingException unencodable(Path path, Charset charset, CharacterCodingException error) {
        return CodingErrors.explained(
                error,
                path + ": nothing was written, because " + charset + " can't encode the text."
                        + " Pass a charset that has all its characters, and leave no surrogate pair cut in half.");
    }

    private static String withoutByteOrderMark(CharBuffer text) {
        boolean marked = text.hasRemaining() && text.get(0) == BYTE_ORDER_MARK;
        return text.position(marked ? 1 : 0).toString();
    }
}
