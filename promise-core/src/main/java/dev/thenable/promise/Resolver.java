package dev.thenable.promise;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.operator.Deferred;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedRunnable;
import java.nio.channels.CompletionHandler;
import org.jspecify.annotations.Nullable;

/**
 * The producer's side of a promise. Any thread may use it. The first call that decides the promise wins and returns
 * true; a later one returns false and changes nothing.
 *
 * @param <T> the value
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class Resolver<T extends @Nullable Object> {
    private final Deferred<T> promise = Deferred.<T>here();

    Resolver() {}

    static <T extends @Nullable Object> Promise<T> start(CheckedConsumer<Resolver<T>> start) {
        Resolver<T> resolver = new Resolver<>();
        try {
            resolver.promise.captureContext();
            start.accept(resolver);
        } catch (Throwable error) {
            Failure failure = Outcomes.ofThrown(error);
            if (!resolver.promise.resolve(failure)) {
                resolver.promise.failedTooLate(failure);
            }
        }
        return resolver.promise;
    }

    /** {@return the promise that this resolver decides} */
    public Promise<T> promise() {
        return promise;
    }

    /** Fulfils the promise. If this returns false nobody gets the value, so close it if it needs closing (C5). */
    public boolean resolve(T value) {
        return promise.resolve(Outcomes.ofValue(value));
    }

    /** Rejects the promise. */
    public boolean reject(Throwable error) {
        return promise.resolve(new Failure(required(error, "error")));
    }

    /** Gives the promise the outcome of another, as JavaScript's {@code resolve(promise)} does. */
    public boolean follow(Promise<? extends T> other) {
        return promise.follow(Cell.of(other, "other"));
    }

    /** Rejects if there is an error, and otherwise fulfils. So {@code resolver::complete} is a callback. */
    public boolean complete(@Nullable T value, @Nullable Throwable error) {
        return promise.complete(value, error);
    }

    /**
     * Says how to stop the work if the promise is cancelled, which it now also is when its last consumer withdraws
     * (C2). The hook runs once, on the current loop, even if the promise has been cancelled already.
     */
    public void onCancel(CheckedRunnable hook) {
        promise.onCancel(required(hook, "hook"));
    }

    /** {@return a handler for NIO's asynchronous channels that settles the promise, and ignores the attachment} */
    public <A extends @Nullable Object> CompletionHandler<T, A> completionHandler() {
        return new CompletionHandler<T, A>() {
            @Override
            public void completed(T value, A attachment) {
                resolve(value);
            }

            @Override
            public void failed(Throwable error, A attachment) {
                reject(error);
            }
        };
    }
}
