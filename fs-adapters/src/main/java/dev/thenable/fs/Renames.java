package dev.thenable.fs;

import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.CopyOption;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Windows refuses a rename while another process, such as a virus scanner, has either file open. That mostly passes in
 * a moment, so there a rename is tried again. Blocks, so it is for file threads.
 */
final class Renames {
    /** The pauses double from 1 ms, so they come to about a second. */
    private static final int RETRIES_ON_WINDOWS = 10;

    interface Rename {
        Path attempt() throws IOException;
    }

    private Renames() {}

    static Path move(Path source, Path target, CopyOption... options) throws IOException {
        boolean windows = File.separatorChar == '\\' && target.getFileSystem().equals(FileSystems.getDefault());
        return retrying(windows ? RETRIES_ON_WINDOWS : 0, () -> Files.move(source, target, options));
    }

    static Path retrying(int retries, Rename rename) throws IOException {
        for (int retry = 0; ; retry++) {
            try {
                return rename.attempt();
            } catch (FileSystemException error) {
                if (retry == retries || !mayPass(error)) {
                    throw error;
                }
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1L << retry));
            FileThreads.stopIfCancelled();
        }
    }

    /** A sharing violation has no type of its own, and its message is in the user's language. */
    private static boolean mayPass(FileSystemException error) {
        return error instanceof AccessDeniedException || error.getClass() == FileSystemException.class;
    }
}
