package dev.thenable.stream;

import dev.thenable.promise.Promise;
import org.jspecify.annotations.Nullable;

/** The source behind {@link AsyncQueue#stream}. An item that it has been given and not passed on goes back. */
final class QueueSource implements Stage {
    private final Handoffs queue;
    private final Bell bell = new Bell();

    /** The taker whose answer has not been passed on yet. */
    private @Nullable Reader waiting;

    private final class Reader extends Handoffs.Taker {
        private final Pipeline pipeline;

        /** An item or a signal. Written under the queue's lock, like the next. */
        volatile @Nullable Object answer;

        private boolean left;

        Reader(Pipeline pipeline) {
            this.pipeline = pipeline;
        }

        @Override
        void receive(Handoffs.Item item) {
            if (left || pipeline.isEnding()) {
                item.giveBack();
            } else {
                wakeWith(item);
            }
        }

        @Override
        void queueEnded() {
            wakeWith(END);
        }

        /** Wakes the read, which finds that its loop has closed. A read on another loop waits anew. */
        @Override
        void loopClosed() {
            wakeWith(AGAIN);
        }

        private void wakeWith(Object news) {
            answer = news;
            bell.ring();
        }

        void leave() {
            synchronized (queue) {
                left = true;
                queue.remove(this);
                if (answer instanceof Handoffs.Item unread) {
                    unread.giveBack();
                }
            }
        }
    }

    QueueSource(Handoffs queue) {
        this.queue = queue;
    }

    @Override
    public @Nullable Object poll(Poller poller) {
        Object answer = waiting != null ? waiting.answer : queue.takeNow();
        if (answer == null && waiting == null) {
            waiting = new Reader(poller.pipeline);
            queue.add(waiting);
            answer = waiting.answer;
        }
        if (answer == null) {
            return bell.await();
        }
        waiting = null;
        if (answer instanceof Handoffs.Item item) {
            poller.giveBack = item::giveBack;
            return item.value;
        }
        return answer;
    }

    @Override
    public Promise<?> release(int depth) {
        if (waiting != null) {
            waiting.leave();
        }
        return Promise.resolve();
    }
}
