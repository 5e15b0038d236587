package dev.thenable.bench;

import dev.thenable.bench.Loops.OneThread;
import dev.thenable.bench.Loops.ThenableLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * Starts calls to a back end that takes callbacks, gathers them into a list, and has the back end answer in order. An
 * operation is one input: made, gathered, fulfilled and found in its place.
 */
@State(Scope.Thread)
@OperationsPerInvocation(Batch.OPERATIONS)
public class Gather extends Row {
    @Param("100")
    public int inputs;

    private List<Integer> expected = List.of();

    @Setup
    public void listExpectedValues() {
        expected = IntStream.range(0, inputs).mapToObj(Numbers::of).toList();
    }

    @Benchmark
    public void thenable(ThenableLoop side) throws Exception {
        Batch.run(side.loop, inputs, expected, batch -> {
            List<Consumer<Integer>> callbacks = new ArrayList<>(inputs);
            List<Promise<Integer>> calls = new ArrayList<>(inputs);
            for (int i = 0; i < inputs; i++) {
                Resolver<Integer> call = Promise.resolver();
                callbacks.add(call::resolve);
                calls.add(call.promise());
            }
            Promise.gather(calls).onSettled(batch::endRound);
            answer(callbacks);
        });
    }

    @Benchmark
    public void completableFuture(OneThread side) throws Exception {
        Batch.run(side.executor, inputs, expected, batch -> {
            List<Consumer<Integer>> callbacks = new ArrayList<>(inputs);
            List<CompletableFuture<Integer>> calls = new ArrayList<>(inputs);
            for (int i = 0; i < inputs; i++) {
                CompletableFuture<Integer> call = new CompletableFuture<>();
                callbacks.add(call::complete);
                calls.add(call);
            }
            var unused = CompletableFuture.allOf(calls.toArray(new CompletableFuture<?>[0]))
                    .thenApply(ignored -> valuesOf(calls))
                    .whenComplete(batch::endRound);
            answer(callbacks);
        });
    }

    private static void answer(List<Consumer<Integer>> callbacks) {
        for (int i = 0; i < callbacks.size(); i++) {
            callbacks.get(i).accept(Numbers.of(i));
        }
    }

    private static List<Integer> valuesOf(List<CompletableFuture<Integer>> fulfilled) {
        List<Integer> values = new ArrayList<>(fulfilled.size());
        for (CompletableFuture<Integer> call : fulfilled) {
            values.add(call.join());
        }
        return values;
    }
}
