package dev.thenable.io;

import dev.thenable.io.internal.WaitingThreads;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The bytes of an {@link InputStream}. A read may be stuck for good, so it belongs to no loop (N1). */
final class InputStreamBytes extends FetchedBytes {
    private static final int FIRST_READ_BYTES = 4 * 1024;

    private final InputStream in;
    private final AtomicBoolean closed = new AtomicBoolean();

    /** The reading thread's. A read begins only when the bytes of the last have been taken. */
    private byte[] buffer = new byte[0];

    private boolean filledBuffer = true;

    private volatile @Nullable Future<?> lastRead;

    InputStreamBytes(InputStream in) {
        this.in = in;
    }

    /** The loop is held only while a call waits. Closing the loop cancels a cleanup step, and so that call. */
    @Override
    public Promise<?> whenReadable() {
        Promise<?> readable = super.whenReadable();
        if (readable.state() != Promise.State.PENDING) {
            return readable;
        }
        Handle hold = EventLoop.current().hold();
        return readable.andFinally(hold::cancel);
    }

    @Override
    void fetch() {
        Future<?> read = WaitingThreads.POOL.submit(this::readOnce);
        lastRead = read;
        if (closed.get()) {
            read.cancel(true); // close() may have looked before the field was set
        }
    }

    private void readOnce() {
        try {
            if (filledBuffer && buffer.length < UnreadBytes.MAX_READ_BYTES) {
                buffer = new byte[Math.max(FIRST_READ_BYTES, 4 * buffer.length)];
            }
            int count = in.read(buffer);
            filledBuffer = count == buffer.length;
            if (count < 0) {
                ended();
            } else {
                arrived(ByteBuffer.wrap(buffer, 0, count));
            }
        } catch (Throwable error) {
            failed(error);
        }
    }

    /** Closing may block too, and behind a stuck read for good. */
    @Override
    public Promise<?> close() {
        if (closed.getAndSet(true)) {
            return Promise.resolve();
        }
        Future<?> read = lastRead;
        if (stopFetching()) {
            WaitingThreads.POOL.execute(this::closeStream);
            if (read != null) {
                read.cancel(true);
            }
            return Promise.resolve();
        }
        if (EventLoop.current().inLoop()) {
            return Promise.blocking(this::closeStream, WaitingThreads.POOL).shield();
        }
        closeStream();
        return Promise.resolve();
    }

    private void closeStream() {
        try {
            in.close();
        } catch (IOException ignored) {
            // Nothing was written, so a failed close loses nothing.
        }
    }
}
