package dev.thenable.fs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file read from its start. As an input stream, because a zip's channel would load the whole entry. */
abstract class InputSource<T> implements BatchSource<T> {
    /** Enough to hide the cost of changing threads. */
    static final int BATCH_BYTES = 256 * 1024;

    final InputStream in;
    private final boolean pipeOrDevice;

    InputSource(Path path) throws IOException {
        // Only the default file system's streams are known to be safe to close during a read.
        pipeOrDevice = path.getFileSystem().equals(FileSystems.getDefault()) && !Files.isRegularFile(path);
        in = Files.newInputStream(path);
    }

    @Override
    public final boolean mayWaitForEver() {
        return pipeOrDevice;
    }

    @Override
    public final void close() throws IOException {
        in.close();
    }
}
