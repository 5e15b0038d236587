package dev.thenable.fs;

import static dev.thenable.fs.FileThreads.withoutValue;
import static java.util.Objects.requireNonNull;

import dev.thenable.io.internal.Resources;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import io.vavr.CheckedRunnable;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * An open file, read and written by position. It comes from {@link AsyncFiles#open}, and must be closed:
 *
 * <pre>{@code
 * Promise.using(AsyncFiles.open(path), file -> file.read(header, 0), AsyncFile::close);
 * }</pre>
 *
 * <p>Any thread may use it, and the work runs on the threads of {@link AsyncFiles}. Pending calls run in no particular
 * order. A failure rejects the promise with an error that names the file, and after {@link #close} that is a
 * {@link ClosedChannelException}.
 *
 * <p>A call that is cancelled while it is queued never starts, and one that has begun runs to its end. Either way the
 * other calls and the file are left alone. Don't touch a buffer until its call has settled. A cancelled {@code await},
 * {@code andFinally} and {@code close()} all wait for the file thread, so the buffer is free after them. A {@code timeout}
 * does not wait.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncFile {
    private final Path path;
    private final FileChannel channel;
    private final PendingCalls calls;

    private AsyncFile(Path path, FileChannel channel, Executor threads) {
        this.path = path;
        this.channel = channel;
        calls = new PendingCalls(threads);
    }

    static Promise<AsyncFile> open(Path path, OpenOption[] options) {
        Turn turn = new Turn(path, Turn.Use.OPEN);
        Work<FileChannel> channel = () -> FileChannel.open(path, options);
        // A device gets threads of its own, since its reads may wait for ever.
        Work<AsyncFile> open = () -> turn.isOnPipe()
                ? new AsyncFile(path, Pipes.untilCancelled(channel), FileThreads.newPool())
                : new AsyncFile(path, channel.call(), FileThreads.POOL);
        return Resources.open(FileThreads.naming(path, open), turn, AsyncFile::close);
    }

    /**
     * Reads until the buffer is full or the file ends.
     *
     * @param buffer where to put the bytes; its position advances past them
     * @param position the offset in the file to read from
     * @return the number of bytes read, or -1 if the buffer had room and {@code position} is at or past the end.
     *     Rejects with {@link NonReadableChannelException} if the file was not opened for reading.
     * @throws IllegalArgumentException if the buffer is read-only or {@code position} is negative
     */
    public Promise<Integer> read(ByteBuffer buffer, long position) {
        if (requireNonNull(buffer, "buffer is null; pass one to read into").isReadOnly()) {
            throw new IllegalArgumentException("buffer is read-only; pass one that can be filled");
        }
        requireNotNegative(position, "position");
        return call(() -> {
            int start = buffer.position();
            while (buffer.hasRemaining()) {
                int done = buffer.position() - start;
                if (!Slices.transferNext(buffer, slice -> channel.read(slice, position + done))) {
                    return done == 0 ? -1 : done;
                }
            }
            return buffer.position() - start;
        });
    }

    /**
     * Writes all that remains in the buffer, growing the file if need be.
     *
     * @param buffer the bytes, which are not copied; its position advances past them
     * @param position the offset in the file to write at
     * @return a promise that fulfils once the system has every byte; see {@link #force}. Rejects with {@link
     *     NonWritableChannelException} if the file was not opened for writing.
     * @throws IllegalArgumentException if {@code position} is negative
     */
    public Promise<@Nullable Void> write(ByteBuffer buffer, long position) {
        requireNonNull(buffer, "buffer is null; pass the bytes to write");
        requireNotNegative(position, "position");
        return perform(() -> {
            int start = buffer.position();
            while (buffer.hasRemaining()) {
                int done = buffer.position() - start;
                Slices.transferNext(buffer, slice -> channel.write(slice, position + done));
            }
        });
    }

    /** {@return the file's size in bytes} */
    public Promise<Long> size() {
        return call(channel::size);
    }

    /**
     * Cuts the file short. One that is no longer than {@code size} stays as it is.
     *
     * @param size the number of bytes to keep
     * @return a promise that fulfils once that is done. Rejects with {@link NonWritableChannelException} if the file
     *     was not opened for writing.
     * @throws IllegalArgumentException if {@code size} is negative
     */
    public Promise<@Nullable Void> truncate(long size) {
        requireNotNegative(size, "size");
        return perform(() -> channel.truncate(size));
    }

    /**
     * Forces the writes that have fulfilled to the storage device.
     *
     * @param metaData whether to force the file's times and other attributes too
     * @return a promise that fulfils once the device has them
     * @see FileChannel#force
     */
    public Promise<@Nullable Void> force(boolean metaData) {
        return perform(() -> channel.force(metaData));
    }

    /**
     * Closes the file once the calls made so far have returned. Later ones reject with {@link ClosedChannelException}.
     * Closing again does no harm, and neither cancelling the promise nor closing the loop keeps the file open.
     *
     * @return a promise that fulfils once the file is closed
     */
    public Promise<@Nullable Void> close() {
        return FileThreads.<@Nullable Void>run(path, withoutValue(channel::close), calls::executeLast)
                .shield() // keeps the work running while the loop closes
                .shield(); // keeps the caller from cancelling the first shield
    }

    private Promise<@Nullable Void> perform(CheckedRunnable action) {
        return this.<@Nullable Void>call(withoutValue(action), WritesAtExit.counting(calls::execute));
    }

    private <T extends @Nullable Object> Promise<T> call(Work<T> work) {
        return this.<T>call(work, calls::execute);
    }

    private <T extends @Nullable Object> Promise<T> call(Work<T> work, Executor executor) {
        if (calls.isClosing()) {
            return Promise.<T>reject(ChannelErrors.closed(path));
        }
        Work<T> explained = () -> {
            try {
                return work.call();
            } catch (NonReadableChannelException error) {
                throw ChannelErrors.notReadable(path);
            } catch (NonWritableChannelException error) {
                throw ChannelErrors.notWritable(path);
            }
        };
        return FileThreads.<T>run(path, explained, executor);
    }

    private static void requireNotNegative(long value, String name) {
        if (value < 0) {
            throw new IllegalArgumentException(name + " is " + value + "; pass a number of bytes, 0 or more");
        }
    }
}
