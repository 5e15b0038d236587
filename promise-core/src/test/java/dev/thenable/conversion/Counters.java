package dev.thenable.conversion;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** A small client library, as it was and as it is after each step of docs/migration.md. */
interface Counters {
    CompletableFuture<Integer> get(String key);

    /** A read, and then a write. */
    CompletableFuture<Integer> increment(String key);

    void increment(String key, BiConsumer<Integer, Throwable> callback);

    record Original(Connection connection) implements Counters {
        @Override
        public CompletableFuture<Integer> get(String key) {
            var reply = new CompletableFuture<String>();
            connection.read(key, completing(reply));
            return reply.thenApply(Integer::valueOf);
        }

        @Override
        public CompletableFuture<Integer> increment(String key) {
            return get(key).thenCompose(count -> {
                        var reply = new CompletableFuture<String>();
                        connection.write(key, count + 1, completing(reply));
                        return reply;
                    })
                    .thenApply(Integer::valueOf);
        }

        @Override
        public void increment(String key, BiConsumer<Integer, Throwable> callback) {
            connection.read(key, (count, error) -> {
                if (error != null) {
                    callback.accept(null, error);
                    return;
                }
                connection.write(
                        key,
                        Integer.parseInt(count) + 1,
                        (written, failure) ->
                                callback.accept(failure == null ? Integer.valueOf(written) : null, failure));
            });
        }

        private static BiConsumer<String, Throwable> completing(CompletableFuture<String> future) {
            return (value, error) -> {
                if (error == null) {
                    future.complete(value);
                } else {
                    future.completeExceptionally(error);
                }
            };
        }
    }

    /** Keeps the signatures, over methods that return promises. */
    interface Converted extends Counters {
        Connection connection();

        Promise<Integer> count(String key);

        Promise<Integer> addOne(String key);

        default Promise<String> read(String key) {
            return Promise.create(resolver -> connection().read(key, resolver::complete));
        }

        default Promise<String> write(String key, int value) {
            return Promise.create(resolver -> connection().write(key, value, resolver::complete));
        }

        @Override
        default CompletableFuture<Integer> get(String key) {
            return count(key).toCompletableFuture();
        }

        @Override
        default CompletableFuture<Integer> increment(String key) {
            return addOne(key).toCompletableFuture();
        }

        @Override
        default void increment(String key, BiConsumer<Integer, Throwable> callback) {
            addOne(key).onSettled(callback::accept);
        }
    }

    record Chained(Connection connection) implements Converted {
        @Override
        public Promise<Integer> count(String key) {
            return read(key).map(Integer::valueOf);
        }

        @Override
        public Promise<Integer> addOne(String key) {
            return count(key).then(count -> write(key, count + 1)).map(Integer::valueOf);
        }
    }

    record Awaiting(Connection connection, EventLoop loop) implements Converted {
        @Override
        public Promise<Integer> count(String key) {
            return async(loop, () -> Integer.valueOf(await(read(key))));
        }

        @Override
        public Promise<Integer> addOne(String key) {
            return async(loop, () -> {
                int count = Integer.parseInt(await(read(key)));
                return Integer.valueOf(await(write(key, count + 1)));
            });
        }
    }
}
