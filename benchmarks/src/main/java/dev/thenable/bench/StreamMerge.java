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

/** Merges eight streams of ready items, in whatever order the library chooses. An operation is one item. */
@OperationsPerInvocation(Batch.OPERATIONS)
public class StreamMerge extends StreamRow {
    private static final int STREAMS = 8;

    /** The score is for a million, so the reader must scale it at any other size. */
    @Param("1000000")
    public int items;

    private List<List<Integer>> parts = List.of();

    @Setup
    public void prepare() {
        List<Integer> all = numbers(items);
        parts = split(all, items / STREAMS);
        expect(all);
    }

    @Benchmark
    public void thenable(ThenableSide side) throws Exception {
        readStream(side, () -> {
            List<AsyncStream<Integer>> streams =
                    parts.stream().map(part -> AsyncStream.<Integer>from(part)).toList();
            return AsyncStream.merge(streams);
        });
    }

    @Benchmark
    public void kotlin(KotlinSide side) throws Exception {
        verify(new Flows(side.coroutines).mergeAll(parts));
    }

    @Benchmark
    public void reactor(ReactorSide side) throws Exception {
        List<Flux<Integer>> fluxes = parts.stream().map(Flux::fromIterable).toList();
        readFlux(side, Flux.merge(fluxes));
    }
}
