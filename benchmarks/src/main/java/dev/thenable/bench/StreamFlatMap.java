package dev.thenable.bench;

import dev.thenable.bench.OtherPipelines.KotlinSide;
import dev.thenable.bench.OtherPipelines.ReactorSide;
import dev.thenable.bench.OtherPipelines.ThenableSide;
import dev.thenable.stream.AsyncStream;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import reactor.core.publisher.Flux;

/** Reads inner streams of ten ready items, one after another. An operation is one inner item. */
@OperationsPerInvocation(Batch.OPERATIONS)
public class StreamFlatMap extends StreamRow {
    private static final int INNER_ITEMS = 10;

    /** The score is for a million, so the reader must scale it at any other size. */
    @Param("1000000")
    public int items;

    private List<List<Integer>> parts = List.of();

    @Setup
    public void prepare() {
        List<Integer> all = numbers(items);
        parts = split(all, INNER_ITEMS);
        expect(all);
    }

    @Benchmark
    public void thenable(ThenableSide side) throws Exception {
        readStream(side, () -> AsyncStream.from(parts).flatMap(part -> AsyncStream.from(part)));
    }

    @Benchmark
    public void kotlin(KotlinSide side) throws Exception {
        verify(new Flows(side.coroutines).flatten(parts));
    }

    @Benchmark
    public void reactor(ReactorSide side) throws Exception {
        readFlux(side, Flux.fromIterable(parts).concatMap(Flux::fromIterable));
    }
}
