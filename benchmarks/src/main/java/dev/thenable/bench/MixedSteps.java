package dev.thenable.bench;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.openjdk.jmh.annotations.Benchmark;

/** Eight different operators and lambdas in turn, so that no call site stays monomorphic. Two in eight add one. */
public class MixedSteps extends Chain {
    private int seen;

    private int expected() {
        return (steps + 7) / 8 + (steps + 6) / 8;
    }

    @Benchmark
    public void thenable(Loops.ThenableLoop side) throws Exception {
        Batch.run(side.loop, steps, expected(), batch -> {
            Resolver<Integer> head = Promise.resolver();
            Promise<Integer> tail = head.promise();
            for (int i = 0; i < steps; i++) {
                tail = switch (i % 8) {
                    case 0 -> tail.map(Numbers::next);
                    case 1 -> tail.then(n -> Promise.resolve(Numbers.next(n)));
                    case 2 -> tail.tap(n -> seen = n);
                    case 3 -> tail.catchError(error -> -1);
                    case 4 -> tail.andFinally(() -> seen++);
                    case 5 -> tail.catchThen(error -> Promise.resolve(-1));
                    case 6 -> tail.tapError(error -> seen--);
                    default -> tail.catchError(IOException.class, error -> seen);
                };
            }
            tail.onSettled(batch::endRound);
            head.resolve(0);
        });
    }

    @Benchmark
    public void completableFuture(Loops.OneThread side) throws Exception {
        Batch.run(side.executor, steps, expected(), batch -> {
            CompletableFuture<Integer> head = new CompletableFuture<>();
            CompletableFuture<Integer> tail = head;
            for (int i = 0; i < steps; i++) {
                tail = switch (i % 8) {
                    case 0 -> tail.thenApply(Numbers::next);
                    case 1 -> tail.thenCompose(n -> CompletableFuture.completedFuture(Numbers.next(n)));
                    case 2 ->
                        tail.thenApply(n -> {
                            seen = n;
                            return n;
                        });
                    case 3 -> tail.exceptionally(error -> -1);
                    case 4 -> tail.whenComplete((n, error) -> seen++);
                    case 5 -> tail.exceptionallyCompose(error -> CompletableFuture.completedFuture(-1));
                    case 6 -> tail.whenComplete((n, error) -> seen -= error == null ? 0 : 1);
                    default ->
                        tail.exceptionally(error -> {
                            if (error.getCause() instanceof IOException) {
                                return seen;
                            }
                            throw new CompletionException(error);
                        });
                };
            }
            var unused = tail.whenComplete(batch::endRound);
            head.complete(0);
        });
    }
}
