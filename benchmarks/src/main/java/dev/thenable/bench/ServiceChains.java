package dev.thenable.bench;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * Builds several chains, and then settles them all. The last step to run starts the next round. Each chain has eight
 * different operators and lambdas, twice over. An operation is one step, attached and run.
 */
@State(Scope.Thread)
@OperationsPerInvocation(ServiceChains.OPERATIONS)
public class ServiceChains extends Row {
    static final int OPERATIONS = 320_000;
    private static final int STEPS = 16;
    private static final int ADDED_BY_EIGHT_STEPS = 2;

    @Param({"1", "8", "1000"})
    public int chains;

    /** Only the side's thread touches it. */
    private int seen;

    @Setup
    public void checkSize() {
        if (chains < 1 || chains > 1000 || OPERATIONS % (chains * STEPS) != 0) {
            throw new IllegalArgumentException(
                    chains + " chains would give a wrong score. Use a divisor of 20,000, up to 1,000.");
        }
    }

    @Benchmark
    public void thenable(Loops.ThenableLoop side) throws Exception {
        List<Resolver<Integer>> heads = new ArrayList<>(chains);
        Batch.runRounds(side.loop, rounds(), expectedSum(), batch -> {
            Tally tally = new Tally(batch, chains);
            heads.clear();
            for (int i = 0; i < chains; i++) {
                heads.add(promiseChain(tally));
            }
            for (int i = 0; i < chains; i++) {
                heads.get(i).resolve(Numbers.of(i));
            }
        });
    }

    @Benchmark
    public void completableFuture(Loops.OneThread side) throws Exception {
        List<CompletableFuture<Integer>> heads = new ArrayList<>(chains);
        Batch.runRounds(side.executor, rounds(), expectedSum(), batch -> {
            Tally tally = new Tally(batch, chains);
            heads.clear();
            for (int i = 0; i < chains; i++) {
                heads.add(futureChain(tally));
            }
            for (int i = 0; i < chains; i++) {
                heads.get(i).complete(Numbers.of(i));
            }
        });
    }

    private Resolver<Integer> promiseChain(Tally tally) {
        Resolver<Integer> head = Promise.resolver();
        Promise<Integer> tail = head.promise();
        for (int i = 0; i < STEPS; i++) {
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
        tail.onSettled(tally::add);
        return head;
    }

    private CompletableFuture<Integer> futureChain(Tally tally) {
        CompletableFuture<Integer> head = new CompletableFuture<>();
        CompletableFuture<Integer> tail = head;
        for (int i = 0; i < STEPS; i++) {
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
        var unused = tail.whenComplete(tally::add);
        return head;
    }

    private int rounds() {
        return OPERATIONS / (chains * STEPS);
    }

    private int expectedSum() {
        return chains * (chains - 1) / 2 + chains * (STEPS / 8) * ADDED_BY_EIGHT_STEPS;
    }
}
