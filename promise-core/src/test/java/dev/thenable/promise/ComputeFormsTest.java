package dev.thenable.promise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.compute.Problem;
import dev.thenable.compute.RangeSolver;
import dev.thenable.promise.internal.offload.Computation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Every form of compute against a sequential loop. Joining strings is a combine that is not commutative. */
class ComputeFormsTest {
    /** Splits unevenly, into one to five parts. The brackets record the shape of the tree. */
    private record Tree(long seed, int size) implements Problem<String> {
        @Override
        public List<Tree> split() {
            var random = new SplittableRandom(seed);
            List<Tree> parts = new ArrayList<>();
            for (int left = size - 1; left > 0; ) {
                int share = parts.size() == 4 ? left : 1 + random.nextInt(left);
                parts.add(new Tree(random.nextLong(), share));
                left -= share;
            }
            return parts;
        }

        @Override
        public String solve() {
            return Long.toString(seed % 100);
        }

        @Override
        public String combine(List<String> parts) {
            return parts.toString();
        }

        String sequentially() {
            List<Tree> parts = split();
            return parts.isEmpty()
                    ? solve()
                    : combine(parts.stream().map(Tree::sequentially).toList());
        }
    }

    private static String spell(int from, int to) {
        return IntStream.range(from, to).mapToObj(i -> i + ",").collect(Collectors.joining());
    }

    @Property(seed = "4", tries = 200)
    void p2_everyRangeFormGivesWhatALoopDoes(
            @ForAll @IntRange(min = -5000, max = 5000) int from,
            @ForAll @IntRange(max = 3001) int size,
            @ForAll @IntRange(min = 1, max = 4000) int threshold) {
        int to = from + size;
        Problem<String> range = Problem.range(from, to, threshold, ComputeFormsTest::spell, String::concat);
        int[] visits = new int[size];

        List<Promise<String>> forms = List.of(
                Promise.compute(() -> spell(from, to)),
                Promise.compute(from, to, ComputeFormsTest::spell, String::concat),
                Promise.compute(range),
                Promise.scatter(range, 3, leaf -> Promise.resolve(leaf.solve())));
        Promise.compute(from, to, (start, end) -> IntStream.range(start, end).forEach(i -> visits[i - from]++))
                .join();

        assertThat(Promise.gather(forms).join()).containsOnly(spell(from, to));
        assertThat(Arrays.stream(visits).filter(times -> times == 1).count()).isEqualTo(size);
    }

    @Property(seed = "4", tries = 200)
    void p2_anUnevenTreeGivesWhatRecursionDoes(@ForAll long seed, @ForAll @IntRange(max = 500) int size) {
        Tree tree = new Tree(seed, size);

        assertThat(Promise.compute(tree).join()).isEqualTo(tree.sequentially());
        assertThat(Promise.scatter(tree, 4, leaf -> Promise.blocking(leaf::solve))
                        .join())
                .isEqualTo(tree.sequentially());
    }

    @Property(seed = "4", tries = 20)
    void p2_aFloatingPointSumIsTheSameOnAnyPool(@ForAll long seed) {
        double[] terms = new SplittableRandom(seed)
                .doubles(50_001, -30, 30)
                .map(Math::sinh)
                .toArray();
        RangeSolver<Double> leaf = (from, to) -> Arrays.stream(terms, from, to).reduce(0, Double::sum);
        Problem<Double> sum =
                Problem.range(0, terms.length, Computation.defaultThreshold(0, terms.length), leaf, Double::sum);
        long bits = Double.doubleToRawLongBits(
                Promise.compute(0, terms.length, leaf, Double::sum).join());

        for (int workers : new int[] {1, 2, 7}) {
            var pool = new ForkJoinPool(workers);
            try {
                assertThat(Double.doubleToRawLongBits(Promise.compute(sum, pool).join()))
                        .isEqualTo(bits);
            } finally {
                pool.shutdown();
            }
        }
    }
}
