package dev.thenable.fs;

import dev.thenable.io.internal.WaitingThreads;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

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
    public final Batch<T> readFirst() throws IOException {
        return pipeOrDevice ? Batch.empty(false, null) : read();
    }

    /** Only closing the input ends a quiet pipe's read, so it is no work that {@code Async.run} would wait for. */
    @Override
    public final Promise<Batch<T>> schedule(Path path, Supplier<Batch<T>> read) {
        if (!pipeOrDevice) {
            return BatchSource.super.schedule(path, read);
        }
        Resolver<Batch<T>> batch = Promise.resolver();
        Handle hold = EventLoop.current().hold();
        WaitingThreads.POOL.execute(() -> {
            batch.resolve(read.get());
            hold.cancel();
        });
        return batch.promise();
    }

    @Override
    public final void close() throws IOException {
        in.close();
    }
}
