package dev.thenable.io;

import dev.thenable.io.internal.ByteSource;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A source whose reads can't be taken back. It makes one at a time, only when a call waits, and keeps what that brings
 * for the next call if this one has gone (N1).
 */
abstract class FetchedBytes implements ByteSource {
    // Guarded by this.
    private ByteBuffer fetched = ByteBuffer.allocate(0);
    private @Nullable Resolver<@Nullable Void> fetching;
    private @Nullable Throwable failure;
    private boolean ended;

    /** Starts a read, which ends in one call of {@link #arrived}, {@link #ended} or {@link #failed}. */
    abstract void fetch();

    @Override
    public final synchronized int read(ByteBuffer into) {
        int count = Math.min(fetched.remaining(), into.remaining());
        into.put(fetched.slice(fetched.position(), count));
        fetched.position(fetched.position() + count);
        return count == 0 && ended ? -1 : count;
    }

    @Override
    public Promise<?> whenReadable() {
        Resolver<@Nullable Void> started;
        synchronized (this) {
            if (fetched.hasRemaining() || ended) {
                return Promise.resolve();
            }
            if (failure != null) {
                Resolver<@Nullable Void> failed = Promise.resolver(); // Promise.reject would run wrappers (T3)
                failed.reject(failure);
                return failed.promise();
            }
            if (fetching != null) {
                return fetching.promise().shield();
            }
            started = Promise.resolver();
            fetching = started;
        }
        try {
            fetch();
        } catch (RuntimeException | Error error) {
            failed(error);
        }
        return started.promise().shield();
    }

    /** Lets no further read begin, and returns whether one is under way. */
    final synchronized boolean stopFetching() {
        ended = true;
        return fetching != null;
    }

    final synchronized void arrived(ByteBuffer bytes) {
        fetched = bytes;
        wake();
    }

    final synchronized void ended() {
        ended = true;
        wake();
    }

    /** Kept as a value, so that it is no unhandled rejection while no call waits. */
    final synchronized void failed(Throwable error) {
        failure = error;
        wake();
    }

    private void wake() {
        if (fetching != null) {
            fetching.resolve(null);
            fetching = null;
        }
    }
}
