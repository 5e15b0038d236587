package dev.thenable.stream.internal.flow;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.context.Context;
import dev.thenable.promise.internal.kernel.UserCode;
import dev.thenable.stream.internal.pipeline.CallersLoop;
import dev.thenable.stream.internal.pipeline.Pipeline;
import dev.thenable.stream.internal.pipeline.Read;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Flow;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A stream as a publisher. Numbers such as 3.9 are rules of Reactive Streams. */
public final class StreamPublisher<T extends @Nullable Object> implements Flow.Publisher<T> {
    private static final Flow.Subscription REFUSED = new Flow.Subscription() {
        @Override
        public void request(long count) {}

        @Override
        public void cancel() {}
    };

    private final Pipeline stream;
    private final int holder;
    private final Demand demand;
    private final EventLoop loop = EventLoop.current();
    private final AtomicBoolean taken = new AtomicBoolean();

    public StreamPublisher(Pipeline stream, int holder, Demand demand) {
        this.holder = holder;
        this.stream = stream;
        this.demand = demand;
    }

    @Override
    public void subscribe(Flow.Subscriber<? super T> subscriber) {
        required(subscriber, "subscriber");
        if (taken.getAndSet(true)) {
            refuse(
                    subscriber,
                    new IllegalStateException("This publisher has had its one subscriber. Make a stream for each."));
            return;
        }
        Subscription subscription = new Subscription(subscriber);
        Context context = Objects.requireNonNullElse(Context.capture(), Context.EMPTY);
        CallersLoop.of(loop).post(() -> context.runWithoutFail(subscription::start, UserCode::report), () -> {
            stream.close();
            refuse(subscriber, new RejectedExecutionException(loop + " is closed. Subscribe before closing it."));
        });
    }

    private static void refuse(Flow.Subscriber<?> subscriber, Throwable reason) {
        subscriber.onSubscribe(REFUSED); // 1.9
        subscriber.onError(reason);
    }

    private final class Subscription implements Flow.Subscription {
        /** Null once it is owed no more signals (3.13). */
        private volatile Flow.@Nullable Subscriber<? super T> subscriber;

        private volatile @Nullable Throwable badRequest;

        Subscription(Flow.Subscriber<? super T> subscriber) {
            this.subscriber = subscriber;
        }

        @SuppressWarnings("serial") // Vavr's functions are Serializable, but this one never leaves the library
        void start() {
            // The read begins a tick later, so onSubscribe comes first, and the stream ends even if that throws.
            Read.<T, Boolean>all(stream, holder, true, (unused, item) -> {
                        signal(to -> to.onNext(item));
                        return true;
                    })
                    .onSettled((done, error) -> end(error));
            signal(to -> to.onSubscribe(this));
        }

        /** A subscriber that throws has cancelled, and its error is reported (2.13). */
        private void signal(Consumer<Flow.Subscriber<? super T>> signal) {
            Flow.Subscriber<? super T> to = subscriber;
            try {
                if (to != null) {
                    signal.accept(to);
                }
            } catch (Throwable error) {
                cancel();
                throw error;
            }
        }

        private void end(@Nullable Throwable streamError) throws Throwable {
            Flow.Subscriber<? super T> to = subscriber;
            subscriber = null;
            Throwable error =
                    badRequest != null && streamError instanceof CancellationException ? badRequest : streamError;
            if (to == null) {
                if (streamError != null && !(streamError instanceof CancellationException)) {
                    throw streamError; // which the loop reports
                }
            } else if (error != null) {
                to.onError(error);
            } else {
                to.onComplete();
            }
        }

        @Override
        public void request(long count) {
            if (count > 0) {
                demand.add(count);
            } else {
                badRequest = new IllegalArgumentException(
                        "request(" + count + ") breaks rule 3.9 of Reactive Streams. Request 1 or more.");
                stream.close();
            }
        }

        @Override
        public void cancel() {
            subscriber = null;
            stream.close();
        }
    }
}
