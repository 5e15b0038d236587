package dev.thenable.stream.internal.flow;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import dev.thenable.stream.internal.pipeline.Authored;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * A publisher's items. Signals only leave a note and wake the read, which makes
 * the calls on the subscription, one at a time. Numbers such as 2.7 are rules of Reactive Streams.
 */
public final class PublisherSource<T> extends Stage implements Flow.Subscriber<T> {
    private final Work<?> subscribe;
    private final int prefetch;

    /** For the read only. */
    private boolean subscribed;

    // Guarded by this.
    private Flow.@Nullable Subscription subscription;
    private int requested;
    private final ArrayDeque<T> arrived = new ArrayDeque<>(1);
    private boolean ended;
    private @Nullable Throwable failure;
    private boolean released;

    private boolean thrown;

    public PublisherSource(Flow.Publisher<? extends T> publisher, int prefetch) {
        this.subscribe = Authored.<Boolean>cleanup(() -> {
            publisher.subscribe(this);
            return true;
        });
        this.prefetch = prefetch;
    }

    /** Asks for more once half the room is free, so that a request serves many items. */
    @Override
    public Object poll(Poll poll) throws Throwable {
        listen(poll);
        subscribeOnce();
        Flow.Subscription toAsk;
        int room;
        synchronized (this) {
            room = prefetch - requested - arrived.size();
            if (subscription == null || ended || failure != null || room <= (prefetch - 1) / 2) {
                return nextArrived();
            }
            requested += room;
            toAsk = subscription;
        }
        toAsk.request(room);
        return AGAIN;
    }

    private Object nextArrived() throws Throwable {
        if (!arrived.isEmpty()) {
            return arrived.remove();
        } else if (failure != null) {
            thrown = true;
            throw failure;
        }
        return ended ? END : WAIT;
    }

    /** Items that are sent as soon as the reading call has returned must not be missed (S5). */
    @Override
    protected void open(Queue<Stage> more) {
        try {
            subscribeOnce();
        } catch (Throwable error) {
            onError(error);
        }
    }

    @Override
    protected Promise<?> release(Poll poll) throws Throwable {
        Flow.Subscription toCancel;
        Throwable unread;
        synchronized (this) {
            released = true;
            arrived.clear();
            toCancel = ended ? null : subscription; // 2.4
            unread = thrown ? null : failure;
        }
        poll.pipeline.errors().reportUnread(unread);
        subscribeOnce();
        if (toCancel != null) {
            toCancel.cancel();
        }
        return Promise.resolve();
    }

    private void subscribeOnce() throws Throwable {
        if (!subscribed) {
            subscribed = true;
            subscribe.run();
        }
    }

    @Override
    public void onSubscribe(Flow.Subscription offered) {
        required(offered, "subscription");
        synchronized (this) {
            if (subscription == null && !released) {
                subscription = offered;
                wake();
                return;
            }
        }
        offered.cancel(); // 2.5
    }

    @Override
    public synchronized void onNext(T next) {
        required(next, "item");
        if (requested > 0 && !released) {
            requested--;
            arrived.add(next);
        } else if (failure == null) {
            failure = new IllegalStateException("The publisher sent an item that was not requested, against rule 1.1 "
                    + "of Reactive Streams. Make it wait for demand.");
        }
        wake();
    }

    @Override
    public synchronized void onError(Throwable error) {
        failure = required(error, "error");
        onComplete();
    }

    @Override
    public synchronized void onComplete() {
        ended = true;
        wake();
    }
}
