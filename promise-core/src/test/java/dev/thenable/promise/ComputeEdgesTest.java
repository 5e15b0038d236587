package dev.thenable.promise;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.compute.Problem;
import dev.thenable.compute.RangeSolver;
import io.vavr.CheckedRunnable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ComputeEdgesTest extends PromiseFixture {
    /** Each level has a leaf and the next level. */
    private record Comb(int depth) implements Problem<Integer> {
        @Override
        public List<Comb> split() {
            return depth == 0 ? List.of() : List.of(new Comb(0), new Comb(depth - 1));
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

    private record Faulty(String stage, Exception error, int depth) implements Problem<Integer> {
        @Override
        public List<Faulty> split() throws Exception {
            failAt(depth == 2 ? "split" : "");
            Faulty part = new Faulty(stage, error, depth - 1);
            return depth == 0 ? List.of() : List.of(part, part, part);
        }

        @Override
        public Integer solve() throws Exception {
            return failAt("solve");
        }

        @Override
        public Integer combine(List<Integer> parts) throws Exception {
            return failAt("combine");
        }

        private int failAt(String here) throws Exception {
            if (stage.equals(here)) {
                throw error;
            }
            return 0;
        }
    }

    private static Problem<Integer> leaves(int count) {
        return Problem.range(0, count, 1, (from, to) -> from, Integer::sum);
    }

    @ParameterizedTest
    @ValueSource(strings = {"split", "solve", "combine"})
    void e1_aThrowFromAnyStageArrivesAsTheSameObject(String stage) {
        Faulty problem = new Faulty(stage, boom, 4);
        inBody(() -> {
            assertThat(errorOf(Promise.compute(problem))).isSameAs(boom);
            assertThat(errorOf(Promise.scatter(problem, 1, leaf -> Promise.blocking(leaf::solve))))
                    .isSameAs(boom);
        });
    }

    @Test
    @Tag("large")
    void l4_aTreeAMillionLevelsDeepIsComputedAndScattered() {
        Comb tree = new Comb(1_000_000);
        inBody(() -> {
            assertThat(await(Promise.compute(tree))).isEqualTo(1_000_001);
            assertThat(await(Promise.scatter(tree, 8, leaf -> Promise.resolve(1))))
                    .isEqualTo(1_000_001);
        });
    }

    @Test
    void p2_aRangeMaySpanAllInts() {
        Promise<Long> size =
                Promise.compute(Integer.MIN_VALUE, Integer.MAX_VALUE, (from, to) -> (long) to - from, Long::sum);
        assertThat(size.join()).isEqualTo((1L << 32) - 1);
    }

    @Test
    void e6_aBackwardRangeIsRefusedAtTheCall() {
        assertThatThrownBy(() -> Promise.compute(2, 1, (from, to) -> {}))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("from (2) is above to (1)");
    }

    @Test
    void everyFormRunsOnTheGivenPoolAndRejectsOnceThatIsShutDown() {
        var pool = new ForkJoinPool(1);
        CheckedRunnable check = () -> assertThat(ForkJoinTask.getPool()).isSameAs(pool);
        Problem<ForkJoinPool> where = Problem.range(0, 9, 1, (from, to) -> ForkJoinTask.getPool(), (a, b) -> b);
        inBody(() -> {
            await(Promise.compute(check, pool));
            assertThat(await(Promise.compute(() -> ForkJoinTask.getPool(), pool)))
                    .isSameAs(pool);
            assertThat(await(Promise.compute(where, pool))).isSameAs(pool);
            pool.shutdown();
            assertThat(errorOf(Promise.compute(check, pool))).isInstanceOf(RejectedExecutionException.class);
            assertThat(errorOf(Promise.compute(where, pool))).isInstanceOf(RejectedExecutionException.class);
        });
    }

    @Test
    void c3_cancellingStartsNoMoreLeavesAndCleanupWaitsForTheRunningOne() throws Exception {
        var pool = new ForkJoinPool(1);
        var started = new CountDownLatch(1);
        var entered = new AtomicInteger();
        var left = new AtomicInteger();
        var seenByCleanup = new CompletableFuture<Integer>();
        RangeSolver<Integer> untilCancelled = (from, to) -> {
            entered.incrementAndGet();
            started.countDown();
            while (!Async.isCancelled()) {
                Thread.onSpinWait();
            }
            return left.incrementAndGet();
        };
        Promise<Integer> work = Promise.compute(Problem.range(0, 1000, 1, untilCancelled, Integer::sum), pool)
                .andFinally(() -> seenByCleanup.complete(left.get()));
        started.await();

        work.cancel();

        assertThat(seenByCleanup.get()).isOne();
        assertThat(entered).hasValue(1);
        pool.shutdown();
    }

    @Test
    void p4_scatterKeepsToItsLimit() {
        inBody(() -> {
            assertThat(await(Promise.scatter(leaves(10), 3, leaf -> after(100, leaf.solve()))))
                    .isEqualTo(45);
            assertThat(nowMillis()).isEqualTo(400);
        });
    }

    @Test
    void p4_aTimeoutWithdrawsFromTheLeavesInFlightAndSendsNoMore() {
        inBody(() -> {
            Promise<Integer> total = Promise.scatter(leaves(10), 2, leaf -> {
                int index = leaf.solve();
                return after(100, index).andFinally(() -> log.add(index));
            });
            assertThat(errorOf(total.timeout(ofMillis(150)))).isInstanceOf(TimeoutException.class);
            assertThat(test.loop().stats().timers()).isZero();
            assertThat(log).containsExactly(0, 1, 2, 3);
        });
    }
}
