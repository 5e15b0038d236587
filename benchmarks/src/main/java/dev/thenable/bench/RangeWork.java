package dev.thenable.bench;

import dev.thenable.compute.Problem;
import dev.thenable.promise.Promise;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveTask;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One range of work, done by one thread, a hand-written {@link RecursiveTask}, a parallel stream and compute. */
@State(Scope.Thread)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public abstract class RangeWork extends Row {
    /** The common pool has a worker too few, so the peers get a pool like the library's. */
    private final ForkJoinPool pool = new ForkJoinPool(Runtime.getRuntime().availableProcessors());

    private long expected;

    RangeWork() {}

    abstract int size();

    /** Zero for compute's default split. */
    abstract int threshold();

    abstract long leaf(int from, int to);

    abstract long combine(long left, long right);

    abstract long asParallelStream();

    @Setup
    public void solveOnce() {
        expected = leaf(0, size());
    }

    @TearDown
    public void closePool() {
        pool.shutdown();
    }

    @Benchmark
    public void thenable() {
        check(start().join());
    }

    @Benchmark
    public void oneThread() {
        check(leaf(0, size()));
    }

    @Benchmark
    public void recursiveTask() {
        check(pool.invoke(new Halves(0, size(), threshold() > 0 ? threshold() : (size() + 1023) / 1024)));
    }

    @Benchmark
    public void parallelStream() {
        check(pool.submit(this::asParallelStream).join());
    }

    private Promise<Long> start() {
        return threshold() == 0
                ? Promise.compute(0, size(), this::leaf, this::combine)
                : Promise.compute(Problem.range(0, size(), threshold(), this::leaf, this::combine));
    }

    private void check(long actual) {
        Row.check(expected, actual);
    }

    @SuppressWarnings("serial")
    private final class Halves extends RecursiveTask<Long> {
        private final int from;
        private final int to;
        private final int threshold;

        Halves(int from, int to, int threshold) {
            this.from = from;
            this.to = to;
            this.threshold = threshold;
        }

        @Override
        protected Long compute() {
            if (to - from <= threshold) {
                return leaf(from, to);
            }
            int middle = (from + to) >>> 1;
            Halves right = new Halves(middle, to, threshold);
            var unused = right.fork();
            return combine(new Halves(from, middle, threshold).compute(), right.join());
        }
    }
}
