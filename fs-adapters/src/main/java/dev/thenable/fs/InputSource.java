package dev.thenable.fs;

import dev.thenable.io.internal.WaitingThreads;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A file read from its start. As an input stream, because a zip's channel would load the whole entry. */
abstract class InputSource<T> implements BatchSource<T> {
    /** Enough to hide the cost of changing threads. */
    static final int BATCH_BYTES = 256 * 1024;

    private final Path path;
    private final boolean pipeOrDevice;

    // Guarded by this, which is never held during I/O.
    private @Nullable InputStream in;
    private @Nullable Handle hold;
    private boolean closed;

    InputSource(Path path) {
        this.path = path;
        pipeOrDevice = Pipes.isPipe(Pipes.examine(path));
    }

    /** Opens the file at the first read, since the opening of a pipe waits for a writer as its reads do. */
    final InputStream in() throws IOException {
        synchronized (this) {
            if (in != null) {
                return in;
            }
        }
        InputStream opened = Files.newInputStream(path);
        synchronized (this) {
            if (!closed) {
                in = opened;
                return opened;
            }
        }
        opened.close();
        throw new ClosedChannelException();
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
    public final synchronized Promise<Batch<T>> schedule(Path path, Supplier<Batch<T>> read) {
        if (!pipeOrDevice) {
            return BatchSource.super.schedule(path, read);
        }
        Resolver<Batch<T>> batch = Promise.resolver();
        Handle reading = EventLoop.current().hold();
        hold = reading;
        WaitingThreads.POOL.execute(() -> {
            batch.resolve(read.get());
            reading.cancel();
        });
        return batch.promise();
    }

    @Override
    public final void close() throws IOException {
        InputStream opened;
        synchronized (this) {
            closed = true;
            opened = in;
            if (hold != null) {
                hold.cancel(); // nothing ends an opening, so the loop must not wait for it
            }
        }
        if (opened != null) {
            opened.close();
        }
    }
}
