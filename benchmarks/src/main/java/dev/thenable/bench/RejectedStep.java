package dev.thenable.bench;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.openjdk.jmh.annotations.Benchmark;

/** A map step that a rejection passes by. The error is one that CompletableFuture need not wrap. */
public class RejectedStep extends Chain {
    private final CompletionException failure = new CompletionException(new IOException());

    @Benchmark
    public void thenable(Loops.ThenableLoop side) throws Exception {
        Batch.run(side.loop, steps, failure, batch -> {
            Resolver<Integer> head = Promise.resolver();
            extend(head.promise(), tail -> tail.map(Numbers::next))
                    .onSettled((n, error) -> batch.endRound(error, null));
            head.reject(failure);
        });
    }

    @Benchmark
    public void completableFuture(Loops.OneThread side) throws Exception {
        Batch.run(side.executor, steps, failure, batch -> {
            CompletableFuture<Integer> head = new CompletableFuture<>();
            var unused = extend(head, tail -> tail.thenApply(Numbers::next))
                    .whenComplete((n, error) -> batch.endRound(error, null));
            head.completeExceptionally(failure);
        });
    }
}
