package dev.thenable.fs;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.MalformedInputException;
import java.nio.charset.UnmappableCharacterException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;

/**
 * Errors that are caught as the JDK's own types, and name the file. The stack of a file thread doesn't show the caller,
 * so the message is all that a user has to go by.
 */
final class FileErrors {
    private FileErrors() {}

    /** The JDK names the file when it can't be opened, but a failed read or write is a bare {@code IOException}. */
    static IOException naming(Path path, IOException error) {
        if (error.getClass() != IOException.class) {
            return error;
        }
        var named = new FileSystemException(path.toString(), null, error.getMessage());
        named.initCause(error);
        return named;
    }

    static FileSystemException tooLarge(Path path, int maxBytes) {
        return new FileSystemException(
                path.toString(),
                null,
                "larger than " + (maxBytes >> 20) + " MiB, the limit for a whole-file read."
                        + " Read it in pieces, with Files.newInputStream inside Promise.blocking.");
    }

    /** The same kind of error with a message of ours, which the JDK's types have no constructor for. */
    static CharacterCodingException explained(CharacterCodingException error, String message) {
        if (error instanceof MalformedInputException malformed) {
            return new MalformedInput(malformed.getInputLength(), message);
        }
        if (error instanceof UnmappableCharacterException unmappable) {
            return new UnmappableCharacter(unmappable.getInputLength(), message);
        }
        return error;
    }

    private static final class MalformedInput extends MalformedInputException {
        private static final long serialVersionUID = 1;
        private final String message;

        MalformedInput(int inputLength, String message) {
            super(inputLength);
            this.message = message;
        }

        @Override
        public String getMessage() {
            return message;
        }
    }

    private static final class UnmappableCharacter extends UnmappableCharacterException {
        private static final long serialVersionUID = 1;
        private final String message;

        UnmappableCharacter(int inputLength, String message) {
            super(inputLength);
            this.message = message;
        }

        @Override
        public String getMessage() {
            return message;
        }
    }
}
