package dev.thenable.bench;

import com.google.common.collect.Lists;
import dev.thenable.bench.Loops.OneThread;
import dev.thenable.bench.Loops.ThenableLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * Gathers pending promises into a list, then fulfils them in order. An operation is one input: made, gathered,
 * fulfilled and found in its place. Where a library has a separate object to settle a promise with, it is given a view
 * of those, so that no side builds a second list.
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
            List<Resolver<Integer>> pending = make(Promise::resolver);
            List<Promise<Integer>> promises = Lists.transform(pending, Resolver::promise);
            Promise.gather(promises).onSettled(batch::endRound);
            fulfil(pending, Resolver::resolve);
        });
    }

    @Benchmark
    public void completableFuture(OneThread side) throws Exception {
        Batch.run(side.executor, inputs, expected, batch -> {
            List<CompletableFuture<Integer>> pending = make(CompletableFuture::new);
            var unused = allOf(pending)
                    .thenApply(ignored -> collect(pending, CompletableFuture::join))
                    .whenComplete(batch::endRound);
            fulfil(pending, CompletableFuture::complete);
        });
    }

    private <P> List<P> make(Supplier<P> newInput) {
        List<P> pending = new ArrayList<>(inputs);
        for (int i = 0; i < inputs; i++) {
            pending.add(newInput.get());
        }
        return pending;
    }

    private static <P> void fulfil(List<P> pending, BiConsumer<P, Integer> settle) {
        for (int i = 0; i < pending.size(); i++) {
            settle.accept(pending.get(i), Numbers.of(i));
        }
    }

    private static <P> List<Integer> collect(List<P> fulfilled, Function<P, Integer> valueOf) {
        List<Integer> values = new ArrayList<>(fulfilled.size());
        for (P input : fulfilled) {
            values.add(valueOf.apply(input));
        }
        return values;
    }

    private static CompletableFuture<?> allOf(List<CompletableFuture<Integer>> futures) {
        return CompletableFuture.allOf(futures.toArray(new CompletableFuture<?>[0]));
    }
}
