package dev.thenable.stream;

import dev.thenable.promise.Promise;
import org.jspecify.annotations.Nullable;

/** The source behind {@link AsyncQueue#stream}. An item that it has been given and not passed on goes back. */
final class QueueSource implements Stage {
    private final Handoffs queue;
    private final Bell bell = new Bell();

    /** The taker whose item has not been passed on yet. */
    private @Nullable Reader waiting;

    private final class Reader extends Handoffs.Taker {
        /** Written under the queue's lock, like the next. */
        volatile @Nullable Object got;

        boolean left;

        private final Pipeline pipeline;

        Reader(Pipeline pipeline) {
            this.pipeline = pipeline;
        }

        @Override
        boolean receive(Object item) {
            if (left || pipeline.isEnding()) {
                return false;
            }
            got = item;
            bell.ring();
            return true;
        }

        /** Wakes the read, which finds that its loop has closed. A read on another loop waits anew. */
        @Override
        void loopClosed() {
            var unused = receive(AGAIN);
        }
    }

    QueueSource(Handoffs queue) {
        this.queue = queue;
    }

    @Override
    public @Nullable Object poll(Poller poller) {
        Object item;
        if (waiting != null) {
            item = waiting.got;
        } else if ((item = queue.takeNow()) == null) {
            waiting = new Reader(poller.pipeline);
            queue.add(waiting);
        }
        if (item == null) {
            return bell.await();
        }
        waiting = null;
        return item == Handoffs.CLOSED ? END : Handoffs.unmask(item);
    }

    /** For an item that was polled just as another thread closed the stream or cancelled its read. */
    void giveBack(@Nullable Object item) {
        queue.giveBack(Handoffs.mask(item));
    }

    @Override
    public Promise<?> release(int depth) {
        Reader last = waiting;
        if (last != null) {
            synchronized (queue) {
                last.left = true;
                queue.remove(last);
                Object unread = last.got;
                if (unread != null && unread != AGAIN && unread != Handoffs.CLOSED) {
                    queue.giveBack(unread);
                }
            }
        }
        return Promise.resolve();
    }
}
