package dev.thenable.bench;

import dev.thenable.bench.OtherPipelines.KotlinSide;
import dev.thenable.bench.OtherPipelines.ReactorSide;
import dev.thenable.bench.OtherPipelines.ThenableSide;
import dev.thenable.promise.Threadless;
import dev.thenable.stream.AsyncStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import reactor.core.publisher.Flux;

/** Folds what a threadless generator emits. An operation is one item. */
@Threadless
@OperationsPerInvocation(Batch.OPERATIONS)
public class StreamGenerator extends StreamRow {

    @Setup
    public void prepare() {
        expect(numbers(Batch.OPERATIONS));
    }

    @Benchmark
    public void thenable(ThenableSide side) throws Exception {
        readStream(side, StreamGenerator::counter);
    }

    @Benchmark
    public void kotlin(KotlinSide side) throws Exception {
        verify(new Flows(side.coroutines).generate(Batch.OPERATIONS, Numbers::of));
    }

    @Benchmark
    public void reactor(ReactorSide side) throws Exception {
        readFlux(side, Flux.<Integer, int[]>generate(() -> new int[1], (next, out) -> {
            if (next[0] < Batch.OPERATIONS) {
                out.next(Numbers.of(next[0]++));
            } else {
                out.complete();
            }
            return next;
        }));
    }

    private static AsyncStream<Integer> counter() {
        return AsyncStream.generate(out -> {
            for (int i = 0; i < Batch.OPERATIONS; i++) {
                out.emit(Numbers.of(i));
            }
        });
    }
}
