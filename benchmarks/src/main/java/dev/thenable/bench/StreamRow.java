package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import com.google.common.collect.Lists;
import dev.thenable.bench.Loops.OneThread;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.stream.AsyncStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import reactor.core.publisher.Flux;

/** Work on a stream. Each side folds its items on a thread of its own, and their count and sum are checked. */
@Threadless
@State(Scope.Thread)
public abstract class StreamRow extends Row {
    private final Sum expected = new Sum();

    StreamRow() {}

    static List<Integer> numbers(int count) {
        return new ArrayList<>(IntStream.range(0, count).mapToObj(Numbers::of).toList());
    }

    /** Lists of their own, since views would be slower to read. */
    static List<List<Integer>> split(List<Integer> items, int each) {
        return Lists.partition(items, each).stream()
                .<List<Integer>>map(ArrayList::new)
                .toList();
    }

    /** Call it once, in the setup. */
    final void expect(List<Integer> items) {
        for (Integer item : items) {
            expected.add(item);
        }
    }

    final void readStream(ThreadlessLoop side, Supplier<AsyncStream<Integer>> stream) throws Exception {
        Promise<Sum> sum = async(side.loop, () -> {
            return await(stream.get().fold(new Sum(), Sum::add));
        });
        verify(sum.toCompletableFuture());
    }

    final void readFlux(OneThread side, Flux<Integer> flux) throws Exception {
        verify(side.executor.submit(
                () -> flux.collect(Sum::new, Sum::add).toFuture().get()));
    }

    final void verify(Future<Sum> result) throws Exception {
        Sum sum = result.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        check(expected.getCount(), sum.getCount());
        check(expected.getTotal(), sum.getTotal());
    }
}
