package dev.thenable.io.internal;

import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Where a reader gets its bytes. Taking and waiting are apart, so a wait that is cancelled has none to lose. */
public interface ByteSource {
    /**
     * Moves bytes that have arrived into the buffer, which has room. Called under the reader's lock, so it must neither
     * block nor run user code.
     *
     * @return their count, 0 to make the reader wait, or -1 at the end
     */
    int read(ByteBuffer into) throws IOException;

    /**
     * Called after a read gave 0. The reader cancels a wait that it no longer needs, perhaps just after the next began.
     *
     * @return a promise that is fulfilled when a read is worth trying, or rejected with the source's failure
     */
    Promise<?> whenReadable();

    /** Never waits for a read. The promise settles when all that can be freed without that has been. */
    Promise<?> close();

    /** Called in place of {@link #close} when the reader's stream is done. A socket stays open for its reply. */
    default Promise<?> release() {
        return close();
    }
}
