package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * The source behind {@link AsyncStream#from(Flow.Publisher)}. Signals only leave a note and wake the read, which makes
 * the calls on the subscription, one at a time. Numbers such as 2.7 are rules of Reactive Streams.
 */
final class PublisherSource<T> implements Stage, Flow.Subscriber<T> {
    private final Flow.Publisher<? extends T> publisher;

    /** For the read only. */
    private boolean subscribed;

    // Guarded by this.
    private Flow.@Nullable Subscription subscription;
    private boolean requested;
    private @Nullable T item;
    private boolean ended;
    private @Nullable Throwable failure;
    private boolean released;
    private @Nullable Resolver<Boolean> signalled;

    PublisherSource(Flow.Publisher<? extends T> publisher) {
        this.publisher = publisher;
    }

    @Override
    public Object poll() throws Throwable {
        subscribeOnce();
        Flow.Subscription toAsk;
        synchronized (this) {
            T arrived = item;
            if (arrived != null) {
                item = null;
                return arrived;
            } else if (failure != null) {
                throw failure;
            } else if (ended) {
                return END;
            } else if (subscription == null || requested) {
                if (signalled == null) {
                    signalled = Promise.resolver();
                }
                return new Signal(signalled.promise());
            }
            requested = true;
            toAsk = subscription;
        }
        toAsk.request(1);
        return AGAIN;
    }

    @Override
    public Promise<?> release() {
        Flow.Subscription toCancel;
        synchronized (this) {
            released = true;
            item = null;
            toCancel = ended ? null : subscription; // 2.4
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
                wake();
                return;
            }
        }
        offered.cancel(); // 2.5
    }

    @Override
    public synchronized void onNext(T next) {
        Checks.required(next, "item");
        if (requested && !released) {
            requested = false;
            item = next;
        } else if (failure == null) {
            failure = new IllegalStateException("The publisher sent an item that was not requested, against rule 1.1 "
                    + "of Reactive Streams. Make it wait for demand.");
        }
        wake();
    }

    @Override
    public synchronized void onError(Throwable error) {
        failure = Checks.required(error, "error");
        onComplete();
    }

    @Override
    public synchronized void onComplete() {
        ended = true;
        wake();
    }

    private void wake() {
        if (signalled != null) {
            signalled.resolve(true);
            signalled = null;
        }
    }
}
