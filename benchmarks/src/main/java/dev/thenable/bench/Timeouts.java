package dev.thenable.bench;

import static java.time.Duration.ofHours;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Requests that all answer in time. An operation makes one with a timeout, and answers the oldest of those live. */
@State(Scope.Thread)
@OperationsPerInvocation(Batch.OPERATIONS)
public class Timeouts extends Row {
    private static final int ROUND = 100;
    private static final Duration LIMIT = ofHours(1);

    @Param("100000")
    public int live;

    private final ArrayDeque<Resolver<Integer>> resolvers = new ArrayDeque<>();
    private final ArrayDeque<Promise<Integer>> limited = new ArrayDeque<>();
    private final ArrayDeque<CompletableFuture<Integer>> futures = new ArrayDeque<>();

    @Benchmark
    public void thenable(Loops.ThenableLoop side) throws Exception {
        Batch.run(side.loop, ROUND, ROUND, batch -> {
            while (resolvers.size() < live + ROUND) {
                Resolver<Integer> request = Promise.resolver();
                Promise<Integer> answer = request.promise().timeout(LIMIT);
                resolvers.add(request);
                if (resolvers.size() % ROUND == 0) {
                    limited.add(answer);
                }
            }
            for (int i = 1; i <= ROUND; i++) {
                resolvers.remove().resolve(Numbers.of(i));
            }
            limited.remove().onSettled(batch::endRound);
        });
    }

    @Benchmark
    public void completableFuture(Loops.OneThread side) throws Exception {
        Batch.run(side.executor, ROUND, ROUND, batch -> {
            while (futures.size() < live + ROUND) {
                futures.add(new CompletableFuture<Integer>().orTimeout(1, TimeUnit.HOURS));
            }
            for (int i = 1; i < ROUND; i++) {
                futures.remove().complete(Numbers.of(i));
            }
            var unused = futures.element().whenComplete(batch::endRound);
            futures.remove().complete(ROUND);
        });
    }
}
