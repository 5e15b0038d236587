package dev.thenable.bench;

import dev.thenable.bench.OtherPipelines.ThenableSide;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncStream;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** {@code mapUnordered} of work that is pending for one microtask. An operation is one item. */
@OperationsPerInvocation(Batch.OPERATIONS)
public class StreamUnordered extends StreamRow {
    private static final int AT_ONCE = 16;

    /** The score is for a million, so the reader must scale it at any other size. */
    @Param("1000000")
    public int items;

    private List<Integer> source = List.of();

    @Setup
    public void prepare() {
        source = numbers(items);
        expect(source);
    }

    @Benchmark
    public void thenable(ThenableSide side) throws Exception {
        readStream(side, () -> AsyncStream.from(source).mapUnordered(AT_ONCE, StreamUnordered::later));
    }

    private static Promise<Integer> later(Integer item) {
        return Promise.resolve(item).map(same -> same);
    }
}
