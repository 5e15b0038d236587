package dev.thenable.bench;

import dev.thenable.promise.Promise;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveTask;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The maximum of 50 million ints, in 1,024 leaves. An operation is the whole search. */
@State(Scope.Thread)
public class ComputeMax extends Row {
    private static final int[] NUMBERS =
            new SplittableRandom(1).ints(50_000_000).toArray();
    private static final int LEAF_SIZE = (NUMBERS.length + 1023) / 1024;

    /** The common pool has a worker too few, so the peer gets a pool like the library's. */
    private final ForkJoinPool pool = new ForkJoinPool(Runtime.getRuntime().availableProcessors());

    private final int expected = leaf(0, NUMBERS.length);

    @TearDown
    public void closePool() {
        pool.shutdown();
    }

    @Benchmark
    public void thenable() {
        Promise<Integer> max = Promise.compute(0, NUMBERS.length, ComputeMax::leaf, Math::max);
        check(expected, max.join());
    }

    @Benchmark
    public void recursiveTask() {
        check(expected, pool.invoke(new Halves(0, NUMBERS.length)));
    }

    private static int leaf(int from, int to) {
        int max = Integer.MIN_VALUE;
        for (int i = from; i < to; i++) {
            max = Math.max(max, NUMBERS[i]);
        }
        return max;
    }

    @SuppressWarnings("serial")
    private static final class Halves extends RecursiveTask<Integer> {
        private final int from;
        private final int to;

        Halves(int from, int to) {
            this.from = from;
            this.to = to;
        }

        @Override
        protected Integer compute() {
            if (to - from <= LEAF_SIZE) {
                return leaf(from, to);
            }
            int middle = (from + to) >>> 1;
            Halves right = new Halves(middle, to);
            var unused = right.fork();
            return Math.max(new Halves(from, middle).compute(), right.join());
        }
    }
}
