package dev.thenable.bench;

import dev.thenable.bench.OtherPipelines.KotlinSide;
import dev.thenable.bench.OtherPipelines.ReactorSide;
import dev.thenable.bench.OtherPipelines.ThenableSide;
import dev.thenable.stream.AsyncStream;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import reactor.core.publisher.Flux;

/** Maps ready items, filters half of them out, and folds the rest. An operation is one item of the source. */
@OperationsPerInvocation(Batch.OPERATIONS)
public class StreamSteps extends StreamRow {
    private final List<Integer> source = numbers(Batch.OPERATIONS);

    @Setup
    public void prepare() {
        expect(source.stream().map(Numbers::next).filter(StreamSteps::isEven).toList());
    }

    @Benchmark
    public void thenable(ThenableSide side) throws Exception {
        readStream(side, () -> AsyncStream.from(source).map(Numbers::next).filter(StreamSteps::isEven));
    }

    @Benchmark
    public void kotlin(KotlinSide side) throws Exception {
        verify(new Flows(side.coroutines).mapAndFilter(source, Numbers::next, StreamSteps::isEven));
    }

    @Benchmark
    public void reactor(ReactorSide side) throws Exception {
        readFlux(side, Flux.fromIterable(source).map(Numbers::next).filter(StreamSteps::isEven));
    }

    private static boolean isEven(Integer number) {
        return number % 2 == 0;
    }
}
