package dev.thenable.stream;

import dev.thenable.promise.Promise;
import org.jspecify.annotations.Nullable;

/**
 * Stands between stages now and then, so that a stream of any depth fits the stack (L4). Where polling would go too
 * deep, it has its {@link Poller} poll for it from the bottom of the stack, and keeps the result for the next call.
 */
final class Link implements Stage {
    /** No more operators than this follow each other without a link. */
    static final int SPACING = 32;

    private static final int MAX_DEPTH = 128;

    private record Thrown(Throwable error, Pipeline reader) {}

    private final Stage upstream;

    /** How many stages lie between here and the next link, or the source. */
    private final int length;

    private boolean putOff;
    private boolean hasResult;
    private @Nullable Object result;
    private @Nullable Runnable giveBack;
    private boolean released;

    Link(Stage upstream, int length) {
        this.upstream = upstream;
        this.length = length;
    }

    @Override
    public @Nullable Object poll(Poller poller) throws Throwable {
        if (hasResult) {
            Object polled = result;
            hasResult = false;
            result = null;
            poller.giveBack = giveBack;
            giveBack = null;
            if (polled instanceof Thrown thrown) {
                throw thrown.error;
            }
            return polled;
        }
        int depth = poller.depth;
        if (putOff || depth > MAX_DEPTH) {
            if (!putOff) {
                putOff = true;
                poller.putOff(this);
            }
            return AGAIN;
        }
        poller.depth = depth + length;
        try {
            return upstream.poll(poller);
        } finally {
            poller.depth = depth;
        }
    }

    /** Returns whether it has got anything but {@link #AGAIN}. */
    boolean pollAhead(Poller poller) {
        try {
            poller.giveBack = null;
            result = released ? END : upstream.poll(poller);
            giveBack = result instanceof Signal ? null : poller.giveBack;
        } catch (Throwable error) {
            result = new Thrown(error, poller.pipeline);
        }
        return result != AGAIN;
    }

    void arrive() {
        putOff = false;
        hasResult = true;
    }

    @Override
    public Promise<?> release(int depth) {
        released = true;
        if (result instanceof Thrown unread) {
            unread.reader.reportUnread(unread.error);
        } else if (giveBack != null) {
            giveBack.run();
        }
        return depth > MAX_DEPTH
                ? Promise.resolve().finallyThen(() -> upstream.tryRelease(0))
                : upstream.tryRelease(depth + length);
    }
}
