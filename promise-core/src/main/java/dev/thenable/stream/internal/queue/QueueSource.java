package dev.thenable.stream.internal.queue;

import dev.thenable.promise.Promise;
import dev.thenable.stream.internal.pipeline.Pipeline;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import org.jspecify.annotations.Nullable;

/** The source behind {@code AsyncQueue.stream}. An item that it has been given and not passed on goes back. */
public final class QueueSource extends Stage {
    private final QueueState queue;

    /** The taker whose answer has not been passed on yet. */
    private @Nullable Reader waiting;

    private final class Reader extends QueueState.Taker {
        private final Pipeline pipeline;

        /** An item or a signal. Written under the queue's lock, like the next. */
        volatile @Nullable Object answer;

        private boolean left;

        Reader(Pipeline pipeline) {
            this.pipeline = pipeline;
        }

        @Override
        void receive(QueueState.Item item) {
            if (left || pipeline.isEnding()) {
                item.giveBack();
                wakeWith(AGAIN); // it has left the line, so a stream that goes on after all must ask anew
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
            wake();
        }

        void leave() {
            synchronized (queue) {
                left = true;
                queue.remove(this);
                if (answer instanceof QueueState.Item unread) {
                    unread.giveBack();
                }
            }
        }
    }

    public QueueSource(QueueState queue) {
        this.queue = queue;
    }

    @Override
    public @Nullable Object poll(Poll poll) {
        listen(poll);
        Object answer = waiting != null ? waiting.answer : queue.takeNow();
        if (answer == null && waiting == null) {
            waiting = new Reader(poll.pipeline);
            queue.add(waiting);
            answer = waiting.answer;
        }
        if (answer == null) {
            return WAIT;
        }
        waiting = null;
        if (answer instanceof QueueState.Item item) {
            poll.giveBack = item::giveBack;
            return item.value;
        }
        return answer;
    }

    @Override
    protected boolean takesItemsBack() {
        return true;
    }

    @Override
    protected Promise<?> release(Poll poll) {
        if (waiting != null) {
            waiting.leave();
        }
        return Promise.resolve();
    }
}
