package dev.thenable.stream.internal.pipeline;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.promise.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stands between stages now and then, so that a stream of any depth fits the stack (L4). Where polling would go too
 * deep, the read polls for it from the bottom of the stack, and it keeps the result for the next call.
 */
class DepthGuard extends Operator {
    /** No more operators than this follow each other without a guard. */
    static final int SPACING = 32;

    private static final int MAX_DEPTH = 128;
    private static final Object NOT_ASKED = new Object();
    private static final Object ASKED = new Object();

    private record Thrown(Throwable error) {}

    /** How many stages lie between here and the next guard, or the source. */
    private final int length;

    private @Nullable Object result = NOT_ASKED;
    private @Nullable Runnable giveBack;
    private boolean released;

    DepthGuard(Stage upstream, int length) {
        super(upstream);
        this.length = length;
    }

    @Override
    public final @Nullable Object poll(Poll poll) throws Throwable {
        int depth = poll.depth;
        if (result != NOT_ASKED || depth > MAX_DEPTH) {
            return pollLater(poll);
        }
        poll.depth = depth + length;
        try {
            return upstream.poll(poll);
        } finally {
            poll.depth = depth;
        }
    }

    private @Nullable Object pollLater(Poll poll) throws Throwable {
        Object polled = result;
        if (polled == NOT_ASKED) {
            result = ASKED;
            listen(poll);
            poll.putOff = Objects.requireNonNullElseGet(poll.putOff, ArrayList::new);
            poll.putOff.add(this);
        }
        if (result == ASKED) {
            return AGAIN;
        }
        result = NOT_ASKED;
        poll.giveBack = giveBack;
        giveBack = null;
        if (polled instanceof Thrown thrown) {
            throw thrown.error;
        }
        return polled;
    }

    /** Makes the polls that were put off, the deepest first. One that only puts off another is made again after that. */
    static void catchUp(List<DepthGuard> guards, Poll poll) {
        Runnable giveBack = poll.giveBack;
        while (!guards.isEmpty()) {
            int index = guards.size() - 1;
            DepthGuard guard = guards.get(index);
            Object polled = guard.pollFromBottom(poll);
            if (polled != AGAIN || guards.size() == index + 1) {
                guards.remove(index);
                guard.result = polled;
                guard.giveBack = poll.giveBack;
            }
        }
        poll.waker = poll.pipeline;
        poll.giveBack = giveBack;
    }

    private @Nullable Object pollFromBottom(Poll poll) {
        poll.waker = present(waker());
        poll.giveBack = null;
        try {
            return released ? END : upstream.poll(poll);
        } catch (Throwable error) {
            return new Thrown(error);
        }
    }

    @Override
    protected Promise<?> release(Poll poll) {
        released = true;
        if (result instanceof Thrown unread) {
            poll.pipeline.errors().reportUnread(unread.error);
        } else if (giveBack != null) {
            giveBack.run();
        }
        if (poll.depth > MAX_DEPTH) {
            return Promise.resolve().finallyThen(() -> new Poll(poll.pipeline).release(upstream));
        }
        poll.depth += length;
        Promise<?> releasing = poll.release(upstream);
        poll.depth -= length;
        return releasing;
    }
}
