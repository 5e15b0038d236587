package dev.thenable.fs;

import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.stream.AsyncStream;
import io.vavr.control.Option;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Makes a stream of a {@link BatchSource}: opens it at the first pull, and reads one batch while the one before it is
 * consumed. So at most two batches are in memory.
 *
 * <p>Only a closing loop cancels a read, and the source never travels in a promise, where a cancel could drop it (C5). Whoever
 * is later closes it: the read under way, or {@link #close}.
 */
final class ReadAhead<T> {
    private final Path path;
    private final Callable<BatchSource<T>> open;
    private final Resolver<@Nullable Void> released = Promise.resolver();

    // The consumer's: a stream makes one pull at a time.
    private Batch<T> current = Batch.empty(false, null);
    private @Nullable Promise<Batch<T>> ahead;

    // Guarded by this, which is never held during I/O.
    private @Nullable BatchSource<T> source;
    private boolean reading;
    private boolean closed;

    private ReadAhead(Path path, Callable<BatchSource<T>> open) {
        this.path = requireNonNull(path, "path is null; pass the file's Path");
        this.open = open;
    }

    static <T> AsyncStream<T> stream(Path path, Callable<BatchSource<T>> open) {
        ReadAhead<T> reader = new ReadAhead<>(path, open);
        return AsyncStream.pull(reader::next, reader::close);
    }

    private Promise<Option<T>> next() {
        Iterator<T> items = current.items();
        return items.hasNext() ? Promise.resolve(Option.some(items.next())) : afterBatch();
    }

    private Promise<Option<T>> afterBatch() {
        Throwable error = current.error();
        if (error != null) {
            return Promise.reject(error instanceof IOException io ? FileErrors.naming(path, io) : error);
        }
        if (current.last()) {
            return Promise.resolve(Option.none());
        }
        if (ahead == null) {
            ahead = startRead();
        }
        return ahead.shield().then(batch -> {
            current = batch;
            ahead = batch.last() ? null : startRead();
            return next();
        });
    }

    private Promise<Batch<T>> startRead() {
        BatchSource<T> opened = source();
        return opened == null ? FileThreads.inTurn(path, this::read) : opened.schedule(path, this::read);
    }

    /** Never throws. */
    private Batch<T> read() {
        if (!beginRead()) {
            return Batch.empty(true, null);
        }
        Batch<T> batch;
        try {
            BatchSource<T> opened = source();
            if (opened != null) {
                batch = opened.read();
            } else {
                opened = open.call();
                batch = adopt(opened) ? opened.readFirst() : Batch.empty(true, null);
            }
        } catch (Throwable error) {
            batch = Batch.empty(true, error);
        }
        if (!endRead(batch.last())) {
            release();
        }
        return batch;
    }

    private synchronized @Nullable BatchSource<T> source() {
        return source;
    }

    /** Like the next two, returns whether more is wanted. */
    private synchronized boolean beginRead() {
        reading = !closed;
        return !closed;
    }

    private synchronized boolean adopt(BatchSource<T> opened) {
        source = opened;
        return !closed;
    }

    private synchronized boolean endRead(boolean last) {
        closed |= last;
        reading = closed; // The reader is about to release the source, so close() must leave that to it.
        return !closed;
    }

    /** Fulfils once the descriptor is free. */
    private Promise<?> close() {
        BatchSource<T> opened;
        boolean readerReleases;
        synchronized (this) {
            closed = true;
            opened = source;
            readerReleases = reading;
        }
        if (opened != null && opened.mayWaitForEver()) {
            // Closing is what ends such a read, so it must not wait for it.
            return Promise.blocking(this::release).shield();
        }
        if (readerReleases) {
            return released.promise();
        }
        return opened == null
                ? Promise.resolve()
                : FileThreads.run(path, FileThreads.withoutValue(this::release)).shield();
    }

    private void release() {
        BatchSource<T> opened = source();
        try {
            if (opened != null) {
                opened.close();
            }
        } catch (IOException | RuntimeException ignored) {
            // Nothing was written, so a failed close loses nothing.
        } finally {
            synchronized (this) {
                source = null;
            }
            released.resolve(null);
        }
    }
}
