package dev.thenable.vertx;

import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import org.jspecify.annotations.Nullable;

/**
 * Converts between Vert.x's futures and promises. A value or an error crosses as the very same object. Any thread may call
 * these methods.
 *
 * <pre>{@code
 * Buffer page = await(fromVertx(vertx.fileSystem().readFile("index.html")));
 * toVertx(loadName(7)).onSuccess(response::end);
 * }</pre>
 */
public final class VertxFutures {
    private VertxFutures() {}

    /**
     * {@return a promise of the future's outcome} A Vert.x future cannot be cancelled, so cancelling the promise only stops
     * waiting for it.
     */
    public static <T extends @Nullable Object> Promise<T> fromVertx(Future<? extends T> future) {
        // A complete future would still call its listener through its context, which may have been closed.
        return requireNonNull(future, "future is null").isComplete()
                ? Promise.<T>create(resolver -> resolver.complete(future.result(), future.cause()))
                : Promise.<T>from(future.toCompletionStage());
    }

    /**
     * {@return a future of the promise's outcome} Its handlers run in the caller's Vert.x context, if there is one. It
     * never withdraws from the promise, not even at its own {@code timeout}. To stop the work, cancel the promise, which
     * fails the future with {@code CancellationException}.
     */
    public static <T extends @Nullable Object> Future<T> toVertx(Promise<T> promise) {
        requireNonNull(promise, "promise is null");
        Context context = Vertx.currentContext();
        return context == null
                ? Future.fromCompletionStage(promise.toCompletableFuture())
                : Future.fromCompletionStage(promise.toCompletableFuture(ContextLoop.of(context)), context);
    }

    /**
     * {@return a callback that settles the resolver's promise with the result that it is given}
     *
     * <pre>{@code
     * Promise<String> name = Promise.create(resolver -> names.find(7, handlerOf(resolver)));
     * }</pre>
     */
    public static <T extends @Nullable Object> Handler<AsyncResult<T>> handlerOf(Resolver<? super T> resolver) {
        requireNonNull(resolver, "resolver is null");
        return result -> resolver.complete(result.result(), result.cause());
    }
}
