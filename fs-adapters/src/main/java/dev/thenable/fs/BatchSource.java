package dev.thenable.fs;

import dev.thenable.promise.Promise;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;

/** The blocking side of a stream. {@link ReadAhead} makes one call at a time, and never on a loop. */
interface BatchSource<T> extends Closeable {
    /** The next batch, which may be empty. Not called again after the last one, or after a throw. */
    Batch<T> read() throws IOException;

    /** The first batch. It is read on the file thread that opened the source, so it must not wait for ever. */
    default Batch<T> readFirst() throws IOException {
        return read();
    }

    /** Whether a read can wait for ever. If so, {@link #close} must be safe during a read, and must end it. */
    default boolean mayWaitForEver() {
        return false;
    }

    /** Starts a read other than the first. */
    default Promise<Batch<T>> schedule(Path path, Supplier<Batch<T>> read) {
        return FileThreads.run(path, read::get);
    }
}
