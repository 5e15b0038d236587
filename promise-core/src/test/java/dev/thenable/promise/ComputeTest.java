package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.compute.Problem;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ComputeTest extends PromiseFixture {
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    /** A leaf with some work, or a node that joins the text of its children. */
    private record Tree(Callable<String> work, List<Tree> children) implements Problem<String> {
        static Tree leaf(Callable<String> work) {
            return new Tree(work, List.of());
        }

        static Tree node(Tree... children) {
            return new Tree(null, List.of(children));
        }

        @Override
        public List<Tree> split() {
            return children;
        }

        @Override
        public String solve() throws Exception {
            return work.call();
        }

        @Override
        public String combine(List<String> parts) {
            return "(" + String.join(" ", parts) + ")";
        }
    }

    /** As deep as it is large: each level splits off one leaf. */
    private record Comb(int teeth) implements Problem<Integer> {
        @Override
        public List<Comb> split() {
            return teeth == 1 ? List.of() : List.of(new Comb(teeth - 1), new Comb(1));
        }

        @Override
        public Integer solve() {
            return 1;
        }

        @Override
        public Integer combine(List<Integer> parts) {
            return parts.get(0) + parts.get(1);
        }
    }

    private record Span(int from, int to) {}

    private static <T> List<T> concat(List<T> left, List<T> right) {
        return Stream.concat(left.stream(), right.stream()).toList();
    }

    private static List<Span> leavesOf(int from, int to) {
        return Promise.<List<Span>>compute(from, to, (low, high) -> List.of(new Span(low, high)), ComputeTest::concat)
                .join();
    }

    @Test
    void p1_workRunsOnTheLibrarysOwnPoolWithAWorkerPerCore() {
        ForkJoinPool pool = Promise.compute(() -> ForkJoinTask.getPool()).join();
        assertThat(pool).isNotSameAs(ForkJoinPool.commonPool());
        assertThat(pool.getParallelism()).isEqualTo(CORES);
    }

    @Test
    void p1_workSeesTheCallersContextClassLoader() {
        ClassLoader mine = new ClassLoader() {};
        Set<ClassLoader> seen = ConcurrentHashMap.newKeySet();
        Work<Boolean> look = () -> seen.add(Thread.currentThread().getContextClassLoader());
        inBody(() -> {
            Thread.currentThread().setContextClassLoader(mine);
            await(Promise.compute(look));
            await(Promise.compute(
                    0,
                    100_000,
                    (from, to) -> seen.add(Thread.currentThread().getContextClassLoader()),
                    Boolean::logicalOr));
        });
        assertThat(seen).containsExactly(mine);
        assertThat(Promise.compute(() -> Thread.currentThread().getContextClassLoader())
                        .join())
                .isSameAs(Thread.currentThread().getContextClassLoader());
    }

    @Test
    void p1_leavesThatWaitForMoreComputeWorkNeverStarveThePool() {
        Problem<Integer> nested = Problem.range(
                0,
                8 * CORES,
                1,
                (from, to) -> await(Promise.compute(new Comb(10)).map(n -> n)),
                Integer::sum);
        assertThat(Promise.compute(nested).join()).isEqualTo(80 * CORES);
    }

    @Test
    void p2_partsCombineInOrderWhicheverEndsFirst() {
        Resolver<String> lastEnded = Promise.resolver();
        Tree first = Tree.leaf(() -> await(lastEnded.promise()));
        Tree last = Tree.leaf(() -> lastEnded.resolve("a") ? "d" : "solved twice");
        Tree tree = Tree.node(first, Tree.node(Tree.leaf(() -> "b")), Tree.node(Tree.leaf(() -> null), last));
        assertThat(Promise.compute(tree).join()).isEqualTo("(a (b) (null d))");
    }

    static Stream<Span> ranges() {
        return Stream.of(
                new Span(0, 1),
                new Span(-3, 4),
                new Span(0, 1_025),
                new Span(7, 1_000_003),
                new Span(Integer.MAX_VALUE - 5_000, Integer.MAX_VALUE),
                new Span(Integer.MIN_VALUE, Integer.MAX_VALUE));
    }

    @ParameterizedTest
    @MethodSource("ranges")
    void p2_aRangeIsCoveredOnceInOrderByAtMost1024Leaves(Span range) {
        List<Span> leaves = leavesOf(range.from(), range.to());
        assertThat(leaves).hasSizeBetween(1, 1_024).allMatch(leaf -> leaf.from() < leaf.to());
        assertThat(concat(leaves.stream().map(Span::from).toList(), List.of(range.to())))
                .isEqualTo(concat(
                        List.of(range.from()), leaves.stream().map(Span::to).toList()));
    }

    @Test
    void p2_anEmptyRangeIsOneLeaf() {
        assertThat(leavesOf(5, 5)).containsExactly(new Span(5, 5));
    }

    @Test
    void p2_aThresholdBoundsTheLeaves() {
        Problem<List<Integer>> sizes =
                Problem.range(0, 1_000, 30, (from, to) -> List.of(to - from), ComputeTest::concat);
        assertThat(Promise.compute(sizes).join()).allMatch(size -> size >= 15 && size <= 30);
    }

    @Test
    void p3_theFirstFailureStopsFurtherLeaves() {
        AtomicInteger started = new AtomicInteger();
        Problem<Integer> failing = Problem.range(
                0, 100_000, 1, (from, to) -> started.incrementAndGet() + this.<Integer>throwBoom(), Integer::sum);
        assertThat(errorOf(Promise.compute(failing))).isSameAs(boom);
        assertThat(started).hasValueLessThan(1_000);
    }

    @Test
    void p3_aFailureRejectsOnlyOnceRunningLeavesHaveEnded() throws Exception {
        Resolver<String> running = Promise.resolver();
        Resolver<String> failing = Promise.resolver();
        Resolver<String> gate = Promise.resolver();
        Tree slow = Tree.leaf(() -> {
            running.resolve("running");
            return await(gate.promise());
        });
        Tree broken = Tree.leaf(() -> {
            failing.resolve(await(running.promise()));
            throw boom;
        });
        Promise<String> result = Promise.compute(Tree.node(slow, broken));
        CountDownLatch settled = new CountDownLatch(1);
        result.onSettled((value, error) -> settled.countDown());
        failing.promise().join();
        boolean settledEarly = settled.await(50, TimeUnit.MILLISECONDS);
        gate.resolve("done");

        assertThat(settledEarly).isFalse();
        assertThat(errorOf(result)).isSameAs(boom);
    }

    @Test
    void l4_aVeryDeepProblemTreeIsSolved() {
        assertThat(Promise.compute(new Comb(200_000)).join()).isEqualTo(200_000);
    }

    @Test
    void p1_aWorkerGetsItsOwnContextClassLoaderBack() throws Exception {
        ForkJoinPool pool = new ForkJoinPool(1);
        try {
            Supplier<ClassLoader> look = () -> Thread.currentThread().getContextClassLoader();
            ClassLoader own = CompletableFuture.supplyAsync(look, pool).join();
            inBody(() -> {
                Thread.currentThread().setContextClassLoader(new ClassLoader() {});
                assertThat(await(Promise.compute(() -> look.get(), pool))).isNotSameAs(own);
            });
            assertThat(CompletableFuture.supplyAsync(look, pool).join()).isSameAs(own);
        } finally {
            pool.shutdown();
        }
    }
}
