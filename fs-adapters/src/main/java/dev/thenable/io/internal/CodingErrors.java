package dev.thenable.io.internal;

import java.nio.charset.CharacterCodingException;
import java.nio.charset.MalformedInputException;
import java.nio.charset.UnmappableCharacterException;

/** Errors of text that are caught as the JDK's own types, and say more than "Input length = 1". */
public final class CodingErrors {
    private CodingErrors() {}

    /** The same kind of error with a message of ours, which the JDK's types have no constructor for. */
    public static CharacterCodingException explained(CharacterCodingException error, String message) {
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
