package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.stream.AsyncStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/**
 * The {@code million} sample. An operation is all of it: start the generators, resume them ten times as often in random
 * order, and close them. The peer is Node, which draws the same order.
 */
@Threadless
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class Generators extends Row {
    private static final int RESUMES_EACH = 10;

    @Param("1000000")
    public int generators;

    /** On the loop only. */
    private int alive;

    @Benchmark
    public void thenable(ThreadlessLoop side) {
        Promise<Integer> left = async(side.loop, () -> {
            List<AsyncStream<Integer>> counters = new ArrayList<>(generators);
            for (int i = 0; i < generators; i++) {
                AsyncStream<Integer> counter = counter();
                await(counter.next());
                counters.add(counter);
            }
            check(generators, alive);

            int[] expected = new int[generators];
            int random = 1;
            for (int i = 0; i < generators * RESUMES_EACH; i++) {
                random = xorshift(random);
                int chosen = (random >>> 2) % generators;
                int count = await(counters.get(chosen).next()).get();
                check(++expected[chosen], count);
            }

            while (!counters.isEmpty()) {
                AsyncStream<Integer> counter = counters.remove(counters.size() - 1);
                counter.close();
                await(counter.next());
            }
            return alive;
        });
        check(0, left.join());
    }

    private AsyncStream<Integer> counter() {
        return AsyncStream.generate(out -> {
            alive++;
            try {
                for (int count = 0; ; count++) {
                    out.emit(count);
                }
            } finally {
                alive--;
            }
        });
    }

    private static int xorshift(int bits) {
        bits ^= bits << 13;
        bits ^= bits >>> 17;
        return bits ^ (bits << 5);
    }
}
