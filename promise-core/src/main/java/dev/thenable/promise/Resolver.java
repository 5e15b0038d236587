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
 * The producer's side of a promise, from {@link Promise#create} or {@link Promise#resolver}.
 *
 * <pre>{@code
 * Promise<String> alarm = Promise.create(resolver -> {
 *     Future<?> task = scheduler.schedule(() -> resolver.resolve("ring"), 1, TimeUnit.MINUTES);
 *     resolver.onCancel(() -> task.cancel(false));
 * });
 * }</pre>
 *
 * <p>Any thread may use it. The first call that decides the promise wins and returns true; a later one, or one after a
 * cancel, returns false and changes nothing. The promise's handlers run on their own loops, never inside these calls. A
 * null argument throws {@link NullPointerException}, except where a method allows it.
 *
 * @param <T> the type of the value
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

    /** {@return the promise that this resolver decides, the same one each time} */
    public Promise<T> promise() {
        return promise;
    }

    /**
     * Fulfils the promise.
     *
     * @param value may be null. A promise is not unwrapped; for that, use {@link #follow follow}.
     * @return false if the promise was decided or cancelled already. Nobody gets the value then, so use
     *     {@link #handOver handOver} for one that must not be lost.
     */
    public boolean resolve(T value) {
        return promise.resolve(Outcomes.ofValue(value));
    }

    /**
     * Fulfils the promise with a value that must not be lost, such as a connection or a queue's item. The value is
     * either received or passed to {@code ifDropped}, exactly once.
     *
     * <pre>{@code
     * Resolver<Connection> lease = Promise.resolver();
     * lease.handOver(pool.getConnection(), Connection::close);
     * }</pre>
     *
     * <p>It is received when a handler, an {@code await}, {@code resultNow()}, an exported future or a {@code shield()}
     * gets it. Until then it may pass through {@code timeout}, {@code named}, cleanup steps, combinators and other
     * loops. It is dropped if its consumer is cancelled or has timed out, if it loses a {@code race} or a
     * {@code select}, or if its {@code gather} fails. The promise is then cancelled for any consumer that comes later.
     *
     * @param value may be null
     * @param ifDropped gives the value back or closes it, and must not block. It runs inside this call if nobody wants
     *     the value. Later it runs on the loop of this call, or, if there is none, on the thread that drops the value.
     *     What it throws goes to the loop's error handler.
     * @return false if the value has been dropped already
     */
    public boolean handOver(T value, CheckedConsumer<? super T> ifDropped) {
        return promise.handOver(value, required(ifDropped, "ifDropped"));
    }

    /**
     * Rejects the promise with that very error.
     *
     * @return false if the promise was decided or cancelled already. Nobody gets the error then.
     */
    public boolean reject(Throwable error) {
        return promise.resolve(new Failure(required(error, "error")));
    }

    /**
     * Gives the promise the outcome of another, as JavaScript's {@code resolve(promise)} does. That decides it, though
     * it stays pending until the other settles. Cancelling it then withdraws from the other.
     *
     * @param other if this is the resolver's own promise, that is rejected with {@link IllegalStateException}
     * @return false if the promise was decided or cancelled already
     */
    public boolean follow(Promise<? extends T> other) {
        return promise.follow(Cell.of(other, "other"));
    }

    /**
     * Rejects the promise if there is an error, and otherwise fulfils it. So {@code resolver::complete} is a callback
     * for an API that passes a value and an error.
     *
     * @param value may be null, and is ignored if there is an error
     * @param error null for success
     * @return false if the promise was decided or cancelled already
     */
    public boolean complete(@Nullable T value, @Nullable Throwable error) {
        return promise.complete(value, error);
    }

    /**
     * Says how to stop the work if the promise is cancelled. With a hook, the promise is also cancelled when its last
     * consumer withdraws, as at a timeout. With none, and unless it follows another, it stays pending then.
     *
     * @param hook runs once if the promise is cancelled, or has been already, and otherwise never. It runs on the loop
     *     that is current at this call, after any hooks added earlier on that loop. What it throws goes to the loop's
     *     error handler.
     */
    public void onCancel(CheckedRunnable hook) {
        promise.onCancel(required(hook, "hook"));
    }

    /**
     * {@return a handler for NIO's asynchronous channels that settles the promise, and ignores the attachment} It drops
     * a result that comes after a cancel, so do not use it for one that needs closing.
     *
     * <pre>{@code
     * Promise<Integer> count = Promise.create(resolver -> channel.read(buffer, null, resolver.completionHandler()));
     * }</pre>
     */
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
