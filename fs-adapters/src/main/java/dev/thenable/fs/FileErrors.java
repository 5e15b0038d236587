package dev.thenable.fs;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Errors that are caught as the JDK's own types, and name the file. The stack of a file thread doesn't show the caller,
 * so the message is all that a user has to go by.
 */
final class FileErrors {
    private FileErrors() {}

    /** The JDK names the file when it can't be opened, but a failed read or write is a bare {@code IOException}. */
    static IOException naming(Path path, IOException error) {
        return naming(path, null, error);
    }

    static IOException naming(Path path, @Nullable Path other, IOException error) {
        if (error.getClass() != IOException.class) {
            return error;
        }
        var named = new FileSystemException(path.toString(), Objects.toString(other, null), error.getMessage());
        named.initCause(error);
        return named;
    }

    /** The same kind of error about the caller's path, since the temporary file's name would mean nothing to them. */
    static FileSystemException noTempFile(Path path, FileSystemException error) {
        String file = path.toString();
        FileSystemException named;
        if (error instanceof NoSuchFileException) {
            named = new NoSuchFileException(file, null, "its directory is missing. Call createDirectories first.");
        } else if (error instanceof AccessDeniedException) {
            named = new AccessDeniedException(file, null, "an atomic write needs write access to the directory.");
        } else {
            named = new FileSystemException(file, null, error.getReason());
        }
        named.initCause(error);
        return named;
    }

    /** Linux's limits on watching, which the JDK reports as bare errors, with the setting that raises each. */
    static IOException notWatched(Path dir, IOException error) {
        String reason = String.valueOf(error.getMessage());
        if (error.getClass() != IOException.class || !reason.contains("inotify")) {
            return naming(dir, error);
        }
        String fix = reason.contains("instances")
                ? "Close other watches, use one watchTree for many directories, or raise fs.inotify.max_user_instances"
                : "Watch fewer directories, or raise fs.inotify.max_user_watches";
        var named = new FileSystemException(dir.toString(), null, reason + ". " + fix + " with sysctl.");
        named.initCause(error);
        return named;
    }

    static NoSuchFileException watchLost(Path dir) {
        return new NoSuchFileException(
                dir.toString(),
                null,
                "the watched directory was moved, deleted or replaced. Watch the path again once a directory is there.");
    }

    static FileSystemException tooLarge(Path path, int maxBytes) {
        return new FileSystemException(
                path.toString(),
                null,
                "larger than " + (maxBytes >> 20) + " MiB, the limit for a whole-file read."
                        + " Read it in pieces, with AsyncFiles.chunks or AsyncFiles.lines.");
    }

    static FileSystemException tooLargeForHeap(Path path, long maxBytes) {
        return new FileSystemException(
                path.toString(),
                null,
                "runs on past " + (maxBytes >> 20) + " MiB, too much for a whole-file read in this heap."
                        + " Read it in pieces, with AsyncFiles.chunks or AsyncFiles.lines, or raise java's -Xmx.");
    }
}
