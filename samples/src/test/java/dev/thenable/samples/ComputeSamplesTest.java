package dev.thenable.samples;

import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Retry;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ComputeSamplesTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 65_537, 300_001})
    void mergeSortAgreesWithTheJdk(int size) {
        int[] numbers = new SplittableRandom(size).ints(size, -1000, 1000).toArray();
        assertThat(MergeSort.sorted(numbers).join())
                .isEqualTo(Arrays.stream(numbers).sorted().toArray());
    }

    /** Searching the whole tree for 20 would take days. */
    @ParameterizedTest
    @ValueSource(ints = {1, 4, 20})
    void queensFindsASolutionAndThenLeavesThePoolIdle(int size) {
        List<Integer> queens = Queens.solve(size).join();

        assertThat(queens).hasSize(size).doesNotHaveDuplicates();
        assertThat(IntStream.range(0, size).map(row -> queens.get(row) + row)).doesNotHaveDuplicates();
        assertThat(IntStream.range(0, size).map(row -> queens.get(row) - row)).doesNotHaveDuplicates();
        ForkJoinPool pool = Promise.compute(() -> ForkJoinTask.getPool()).join();
        eventually().until(pool::isQuiescent);
    }

    @Test
    void threeQueensHaveNoSolution() {
        assertThat(Queens.solve(3).join()).isEmpty();
    }

    @Test
    void aSizeOutOfRangeIsRefused() {
        Run run = Run.piped("queens", "0");
        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).startsWith("N is 0. Pass a number from 1 to 30.");
    }

    @Test
    void theGridGivesTheSameAnswerEvenWhenAMemberStops() {
        assertThat(Run.piped("grid").out())
                .contains("compute: 216816", "scatter on 2 members: 216816", "with a member stopped: 216816");
    }

    @Test
    void aTaskLostWithItsMemberIsRetriedOnTheOther() throws Exception {
        try (Cluster cluster = new Cluster()) {
            cluster.submit(new Primes(0, 10)).join(); // the first member's turn
            Promise<Integer> attempts = Promise.retry(
                    Retry.attempts(10).backoff(ofMillis(50), ofSeconds(1)), () -> cluster.submit(new HangsOnce()));
            eventually().until(() -> HangsOnce.RUNS.get() == 1);

            cluster.stopSecond();

            assertThat(attempts.join()).isEqualTo(2);
        }
    }

    private record HangsOnce() implements Callable<Integer>, java.io.Serializable {
        static final AtomicInteger RUNS = new AtomicInteger();
        static final CountDownLatch RETRIED = new CountDownLatch(1);

        @Override
        public Integer call() throws InterruptedException {
            int run = RUNS.incrementAndGet();
            if (run == 1) {
                RETRIED.await(); // not for ever, since its member would wait 3 s before interrupting it
            } else {
                RETRIED.countDown();
            }
            return run;
        }
    }
}
