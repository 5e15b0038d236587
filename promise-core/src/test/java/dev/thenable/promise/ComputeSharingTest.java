package dev.thenable.promise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.compute.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ComputeSharingTest extends PromiseFixture {
    private ForkJoinPool pool = new ForkJoinPool(1);

    @AfterEach
    void stopPool() {
        pool.shutdownNow();
    }

    /** Has more leaves than any test could wait for. */
    private Promise<Integer> endless(Runnable leaf) {
        return Promise.compute(
                Problem.range(
                        0,
                        Integer.MAX_VALUE,
                        1,
                        (from, to) -> {
                            leaf.run();
                            spin(20);
                            return 1;
                        },
                        Integer::sum),
                pool);
    }

    private static void spin(int micros) {
        for (long end = System.nanoTime() + micros * 1_000L; System.nanoTime() - end < 0; ) {
            Thread.onSpinWait();
        }
    }

    private Promise<String> digits(int count) {
        return Promise.compute(Problem.range(0, count, 1, (from, to) -> from + ",", String::concat), pool);
    }

    private static String digitsInOrder(int count) {
        return String.join("", IntStream.range(0, count).mapToObj(i -> i + ",").toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void p5_smallWorkEndsWhileLargeWorkGoesOn(int workers) throws Exception {
        pool = new ForkJoinPool(workers);
        var begun = new CountDownLatch(100);
        List<Promise<Integer>> large = List.of(endless(begun::countDown), endless(() -> {}));
        begun.await();

        assertThat(Promise.compute(() -> "whole", pool).join()).isEqualTo("whole");
        assertThat(digits(500).join()).isEqualTo(digitsInOrder(500));

        large.forEach(each -> assertThat(each.cancel()).isTrue());
    }

    @Test
    void p5_aNewComputationStartsAfterTheLeafThatIsRunning() throws Exception {
        var entered = new Semaphore(0);
        var mayLeave = new Semaphore(0);
        var leaves = new AtomicInteger();
        Promise<Integer> large = endless(() -> {
            if (leaves.incrementAndGet() == 1) {
                entered.release();
                mayLeave.acquireUninterruptibly();
                spin(50_000); // the longest turn
            }
        });
        entered.acquire();

        Promise<Integer> leavesBefore = Promise.compute(leaves::get, pool);
        mayLeave.release();

        assertThat(leavesBefore.join()).isOne();
        large.cancel();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void p5_largeComputationsAllGetOn(int workers) throws Exception {
        pool = new ForkJoinPool(workers);
        List<Promise<Integer>> all = new ArrayList<>();
        List<Semaphore> leaves = List.of(new Semaphore(0), new Semaphore(0), new Semaphore(0));
        leaves.forEach(each -> all.add(endless(each::release)));

        for (int round = 0; round < 3; round++) {
            for (Semaphore each : leaves) {
                each.drainPermits();
                each.acquire(200);
            }
        }

        all.forEach(each -> assertThat(each.cancel()).isTrue());
    }

    @Test
    void p5_aFloodOfSmallWorkDoesNotStarveALargeComputation() throws Exception {
        var leaves = new Semaphore(0);
        Promise<Integer> large = endless(leaves::release);
        leaves.acquire();
        List<Promise<?>> floods = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            floods.add(flood());
        }

        leaves.drainPermits();
        leaves.acquire(500);

        floods.forEach(Promise::cancel);
        assertThat(large.cancel()).isTrue();
    }

    private Promise<Void> flood() {
        return Promise.compute(() -> spin(100), pool).then(done -> flood());
    }

    @Test
    void p2_p5_sharingChangesNoResultAndCancellingOneHarmsNoOther() {
        pool = new ForkJoinPool(3);
        var random = new Random(5);
        List<Integer> sizes = random.ints(60, 1, 4_000).boxed().toList();
        Promise<Integer> cancelled = endless(() -> {});
        List<Promise<String>> all = sizes.stream().map(this::digits).toList();
        all.get(20).join();

        cancelled.cancel();

        assertThat(Promise.gather(all).join())
                .isEqualTo(sizes.stream().map(ComputeSharingTest::digitsInOrder).toList());
        assertThatThrownBy(cancelled::join).isInstanceOf(CancellationException.class);
    }

    @Test
    void p5_aPoolThatIsStoppedFailsThePartsThatWereSetAside() throws Exception {
        var begun = new Semaphore(0);
        Promise<Integer> first = endless(() -> {});
        Promise<Integer> second = endless(begun::release);
        begun.acquire(200);

        pool.shutdownNow();

        assertThatThrownBy(first::join).isInstanceOf(RejectedExecutionException.class);
        assertThatThrownBy(second::join).isInstanceOf(RejectedExecutionException.class);
    }
}
