package dev.thenable.netty;

import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Converts between Netty's futures and promises. A value or an error crosses as the very same object. Any thread may call
 * these methods.
 *
 * <pre>{@code
 * await(fromNetty(channel.writeAndFlush("Hello")));
 * Future<String> name = toNetty(loadName(7), channel.eventLoop());
 * }</pre>
 */
public final class NettyFutures {
    private NettyFutures() {}

    /**
     * {@return a promise of the future's outcome} It settles even if the future's executor has stopped, though Netty
     * calls no listener then.
     *
     * <p>Cancelling the promise only stops listening, since others may share the future, as they do a channel's {@code
     * closeFuture()}. To stop the work, close the channel. For a future that is yours alone, add {@code .andFinally(() ->
     * future.cancel(false))}.
     */
    public static <T extends @Nullable Object> Promise<T> fromNetty(Future<? extends T> future) {
        requireNonNull(future, "future is null");
        return Promise.<T>create(resolver -> new Listener<T>(future, resolver).start());
    }

    /**
     * {@return a future of the promise's outcome} Cancelling it withdraws from the promise, which stops the work if nobody
     * else waits for it. If the promise is cancelled, so is the future.
     *
     * @param executor runs the future's listeners
     */
    public static <T extends @Nullable Object> Future<T> toNetty(Promise<? extends T> promise, EventExecutor executor) {
        requireNonNull(promise, "promise is null");
        requireNonNull(executor, "executor is null");
        return ExportedFuture.<T>of(promise.toCompletableFuture(), executor);
    }
}
