package dev.thenable.fs;

import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.Path;

/** The JDK's errors for a misused channel, which have no message, with one that names the file and the fix. */
final class ChannelErrors {
    private ChannelErrors() {}

    static ClosedChannelException closed(Path path) {
        String message = path + " has been closed. Make every call before close(), or open the file again.";
        return new ClosedChannelException() {
            private static final long serialVersionUID = 1;

            @Override
            public String getMessage() {
                return message;
            }
        };
    }

    static NonReadableChannelException notReadable(Path path) {
        String message = path + " is not open for reading. Pass StandardOpenOption.READ to open().";
        return new NonReadableChannelException() {
            private static final long serialVersionUID = 1;

            @Override
            public String getMessage() {
                return message;
            }
        };
    }

    static NonWritableChannelException notWritable(Path path) {
        String message = path + " is not open for writing. Pass StandardOpenOption.WRITE to open().";
        return new NonWritableChannelException() {
            private static final long serialVersionUID = 1;

            @Override
            public String getMessage() {
                return message;
            }
        };
    }
}
