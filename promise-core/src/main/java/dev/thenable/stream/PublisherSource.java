package dev.thenable.stream;

import dev.thenable.promise.Promise;
import java.util.ArrayDeque;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * The source behind {@link AsyncStream#from(Flow.Publisher)}. Signals only leave a note and wake the read, which makes
 * the calls on the subscription, one at a time. Numbers such as 2.7 are rules of Reactive Streams.
 */
final class PublisherSource<T> implements Stage, Flow.Subscriber<T> {
    private final Flow.Publisher<? extends T> publisher;
    private final int prefetch;
    private final Bell bell = new Bell();

    /** For the read only. */
    private boolean subscribed;

    // Guarded by this.
    private Flow.@Nullable Subscription subscription;
    private int requested;
    private final ArrayDeque<T> arrived = new ArrayDeque<>(1);
    private boolean ended;
    private @Nullable Throwable failure;
    private boolean released;

    /** Who reads it, until a poll throws the failure. */
    private @Nullable Pipeline owed;

    PublisherSource(Flow.Publisher<? extends T> publisher, int prefetch) {
        this.publisher = publisher;
        this.prefetch = prefetch;
    }

    /** Asks for more once half the room is free, so that a request serves many items. */
    @Override
    public Object poll(Poller poller) throws Throwable {
        subscribeOnce();
        Flow.Subscription toAsk;
        int room;
        synchronized (this) {
            if (owed == null) {
                owed = poller.pipeline;
            }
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
            owed = null;
            throw failure;
        }
        return ended ? END : bell.await();
    }

    @Override
    public Promise<?> release(int depth) {
        Flow.Subscription toCancel;
        Pipeline reader;
        Throwable unread;
        synchronized (this) {
            released = true;
            arrived.clear();
            toCancel = ended ? null : subscription; // 2.4
            reader = owed;
            unread = failure;
        }
        if (reader != null) {
            reader.reportUnread(unread);
        }
        subscribeOnce();
        if (toCancel != null) {
            toCancel.cancel();
        }
        return Promise.resolve();
    }

    private void subscribeOnce() {
        if (!subscribed) {
            subscribed = true;
            publisher.subscribe(this);
        }
    }

    @Override
    public void onSubscribe(Flow.Subscription offered) {
        Checks.required(offered, "subscription");
        synchronized (this) {
            if (subscription == null && !released) {
                subscription = offered;
                bell.ring();
                return;
            }
        }
        offered.cancel(); // 2.5
    }

    @Override
    public synchronized void onNext(T next) {
        Checks.required(next, "item");
        if (requested > 0 && !released) {
            requested--;
            arrived.add(next);
        } else if (failure == null) {
            failure = new IllegalStateException("The publisher sent an item that was not requested, against rule 1.1 "
                    + "of Reactive Streams. Make it wait for demand.");
        }
        bell.ring();
    }

    @Override
    public synchronized void onError(Throwable error) {
        failure = Checks.required(error, "error");
        onComplete();
    }

    @Override
    public synchronized void onComplete() {
        ended = true;
        bell.ring();
    }
}
