package dev.thenable.net;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a writer whose peer keeps up from holding its loop for ever (N2). Now and then the news that a write is done
 * waits for the loop's next turn. The bytes never wait, so writes that nobody awaits still go out before a close.
 *
 * <p>Any thread, with no lock: a lost count only moves a pause, and a {@link Pause} is immutable.
 */
final class Pace {
    private static final int WRITES_PER_TURN = 256;

    /** A large write counts as one more for each of these. */
    private static final int BYTES_PER_WRITE = 16 << 10;

    private record Pause(EventLoop loop, Promise<@Nullable Void> over) {}

    private long writes;
    private volatile @Nullable Pause pause;

    /** Returns the write's fulfilled promise, or one that fulfils in the next turn. */
    Promise<@Nullable Void> after(Promise<@Nullable Void> written, int bytes) {
        writes += 1 + bytes / BYTES_PER_WRITE;
        if (writes <= WRITES_PER_TURN) {
            return written;
        }
        EventLoop loop = EventLoop.current();
        if (!loop.inLoop()) {
            return written;
        }
        Pause current = pause;
        if (current == null || !current.loop.equals(loop) || current.over.state() != Promise.State.PENDING) {
            Resolver<@Nullable Void> over = Promise.<@Nullable Void>resolver();
            try {
                loop.execute(() -> {
                    writes = 0;
                    pause = null;
                    over.resolve(null);
                });
            } catch (RejectedExecutionException closingOrFull) {
                return written;
            }
            current = new Pause(loop, over.promise());
            pause = current;
        }
        return current.over.shield();
    }
}
