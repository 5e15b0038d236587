package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import io.vertx.core.Future;
import io.vertx.core.internal.ContextInternal;
import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * What every side runs before it is measured: a request with three handlers of each common kind, as any real program
 * has. Otherwise each call inside a library would have one target, which the JIT would inline.
 */
@Threadless
final class OtherHandlers {
    static final int ROUNDS = 10_000;
    private static final int ANSWER = 9;

    private OtherHandlers() {}

    static void runOn(EventLoop loop) {
        async(loop, () -> {
                    for (int round = 0; round < ROUNDS; round++) {
                        Resolver<Integer> head = Promise.resolver();
                        Promise<Integer> steps = head.promise()
                                .map(n -> "#" + n)
                                .then(text -> Promise.resolve(text.length()))
                                .map(n -> n * 2L)
                                .then(n -> Promise.resolve(n + 1))
                                .map(Long::intValue)
                                .then(n -> Promise.resolve(n + 4))
                                .catchError(error -> -1);
                        Promise<Integer> first = async(() -> await(steps) + 1);
                        Promise<Integer> second = async(() -> await(first) - 1);
                        head.resolve(0);
                        Row.check(ANSWER, await(second));
                    }
                })
                .join();
    }

    static void runFuturesAndMonos() {
        for (int round = 0; round < ROUNDS; round++) {
            CompletableFuture<Integer> head = new CompletableFuture<>();
            CompletableFuture<Integer> steps = head.thenApply(n -> "#" + n)
                    .thenCompose(text -> CompletableFuture.completedFuture(text.length()))
                    .thenApply(n -> n * 2L)
                    .thenCompose(n -> CompletableFuture.completedFuture(n + 1))
                    .thenApply(Long::intValue)
                    .thenCompose(n -> CompletableFuture.completedFuture(n + 4))
                    .exceptionally(error -> -1);
            head.complete(0);
            Row.check(ANSWER, steps.join());

            Sinks.One<Integer> sink = Sinks.one();
            var mono = sink.asMono()
                    .map(n -> "#" + n)
                    .flatMap(text -> Mono.just(text.length()))
                    .map(n -> n * 2L)
                    .flatMap(n -> Mono.just(n + 1))
                    .map(Long::intValue)
                    .flatMap(n -> Mono.just(n + 4))
                    .onErrorReturn(-1)
                    .toFuture();
            sink.tryEmitValue(0).orThrow();
            Row.check(1, Integer.valueOf(ANSWER).equals(mono.join()) ? 1 : 0);
        }
    }

    static void runOn(ContextInternal context) {
        CompletableFuture.runAsync(
                        () -> {
                            for (int round = 0; round < ROUNDS; round++) {
                                io.vertx.core.Promise<Integer> head = context.promise();
                                Future<Integer> steps = head.future()
                                        .map(n -> "#" + n)
                                        .compose(text -> Future.succeededFuture(text.length()))
                                        .map(n -> n * 2L)
                                        .compose(n -> Future.succeededFuture(n + 1))
                                        .map(Long::intValue)
                                        .compose(n -> Future.succeededFuture(n + 4))
                                        .otherwise(-1);
                                head.complete(0);
                                Row.check(ANSWER, steps.result());
                            }
                        },
                        task -> context.runOnContext(ignored -> task.run()))
                .join();
    }
}
