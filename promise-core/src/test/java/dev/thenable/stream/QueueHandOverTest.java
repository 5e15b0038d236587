package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.promise.Promise.State.CANCELLED;
import static dev.thenable.promise.Promise.State.PENDING;
import static dev.thenable.testing.FullClose.closeFully;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import io.vavr.control.Option;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No item may leave a queue and reach nobody. */
class QueueHandOverTest extends StreamFixture {
    private final AsyncQueue<Integer> queue = AsyncQueue.bounded(3);
    private final List<Integer> sent = IntStream.range(0, 3_000).boxed().toList();

    @Test
    void offerSizeAndUnbounded() {
        assertThat(List.of(queue.offer(1), queue.offer(null), queue.offer(3), queue.offer(4)))
                .containsExactly(true, true, true, false);
        assertThat(queue.size()).isEqualTo(3);

        AsyncQueue<Integer> roomy = AsyncQueue.unbounded();
        assertThat(sent).allMatch(roomy::offer);
        roomy.close();
        assertThat(roomy.offer(1)).isFalse();
        assertThat(roomy.stream().toList().join()).isEqualTo(sent);
    }

    @Test
    void pollGivesUpOnTimeAndLeavesNothingBehind() {
        inBody(() -> {
            assertThat(await(queue.poll(ofMillis(10)))).isEmpty();
            assertThat(nowMillis()).isEqualTo(10);
            queue.offer(1);
            assertThat(await(queue.poll(ZERO))).containsExactly(1);

            queue.poll(ofMillis(99)).cancel();
            Promise<Option<Integer>> served = queue.poll(ofMillis(99));
            Promise<Option<Integer>> closed = queue.poll(ofMillis(99));
            queue.offer(2);
            queue.close();
            assertThat(await(served)).containsExactly(2);
            assertThat(errorOf(closed)).isInstanceOf(NoSuchElementException.class);
            assertThat(test.loop().stats().timers()).isZero();
        });
    }

    @Test
    void c11_selectLeavesNoTakeAndNoTimerBehind() {
        inBody(() -> {
            assertThat(await(Promise.select(queue.take(), after(10, -1)))).isEqualTo(-1);
            Promise<Integer> second = Promise.select(queue.take(), after(10, -1));
            queue.offer(1);
            assertThat(await(second)).isOne();
            assertThat(test.loop().stats().timers()).isZero();
        });
    }

    @Test
    void c11_aLoserThatOthersWantRunsOnAndOneThatHadSettledKeepsItsValue() {
        inBody(() -> {
            Promise<Integer> shared = after(10, 1);
            Promise<Integer> other = shared.map(one -> one);
            Promise<Integer> settled = Promise.resolve(3);
            assertThat(errorOf(Promise.select(shared, Promise.reject(boom), settled)))
                    .isSameAs(boom);
            assertThat(await(other)).isOne();
            assertThat(settled.resultNow()).isEqualTo(3);
            assertThat(errorOf(Promise.select(List.of()))).hasMessageContaining("select() was given no promises");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void s2_aClosedLoopTakesNothing(boolean hosted) {
        ExecutorService host = Executors.newSingleThreadExecutor();
        EventLoop old = test.newLoop(hosted ? EventLoop.builder().host(host) : EventLoop.builder());
        List<Promise<?>> workers = async(old, () -> {
                    List<Promise<?>> all = List.of(
                            queue.take().thenAccept(log::add),
                            queue.stream().forEach(log::add),
                            queue.stream().mapConcurrent(2, Promise::resolve).forEach(log::add));
                    await(Promise.sleep(ZERO));
                    return all;
                })
                .join();
        closeFully(old);
        host.shutdown();
        List.of(1, 2, 3).forEach(queue::offer);
        Promise.<Object>allSettled(workers).join();
        queue.close();

        assertThat(queue.stream().toList().join()).containsExactly(1, 2, 3);
        assertThat(workers).allMatch(worker -> worker.state() == CANCELLED);
        assertThat(log).isEmpty();
    }

    @Test
    void s2_noTimerFallsBetweenATakeAndTheStepsThatFollowIt() {
        Promise<?> producer =
                Promise.blocking(() -> sent.forEach(n -> queue.put(n).join()), task -> new Thread(task).start());
        List<Integer> received = new ArrayList<>();
        inBody(() -> {
            while (producer.state() == PENDING || queue.size() > 0) {
                await(queue.take()
                        .map(n -> n)
                        .timeout(ZERO)
                        .thenAccept(received::add)
                        .catchError(TimeoutException.class, late -> null));
            }
            await(queue.poll(ZERO)).forEach(received::add);
        });
        assertThat(received).isEqualTo(sent);
    }

    @Test
    void s2_aPutThatTimesOutHasAddedNothing() {
        Promise<List<Integer>> received = Promise.startOn(
                test.newLoop(EventLoop.builder()), () -> queue.stream().toList());
        inBody(() -> {
            for (int n : sent) {
                for (boolean added = false; !added; ) {
                    added = errorOf(queue.put(n).map(done -> true).timeout(ZERO)) == null;
                }
            }
            queue.close();
        });
        assertThat(received.join()).isEqualTo(sent);
    }

    @Test
    void s2_takesOfOneLoopGetTheirItemsInOrderWhileAnotherThreadPuts() throws Exception {
        List<Promise<Integer>> takes = test.call(() -> {
            Promise<Integer> first = queue.take();
            Thread putter = new Thread(() -> List.of(1, 2).forEach(queue::offer));
            putter.start();
            putter.join();
            return List.of(first, queue.take());
        });
        assertThat(Promise.gather(takes).join()).containsExactly(1, 2);
    }

    @Test
    void anItemOnItsWayToAStreamThatIsClosedGoesBack() {
        inBody(() -> {
            AsyncStream<Integer> stream = queue.stream();
            var read = stream.next();
            queue.offer(1);
            queue.offer(2);
            stream.close();
            assertThat(await(read)).isEmpty();
            assertThat(await(Promise.gather(List.of(queue.take(), queue.take()))))
                    .containsExactly(1, 2);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void s2_aStreamWhoseReadWasJustCancelledLeavesTheItemsToTheOthers(boolean merged) {
        inBody(() -> {
            Promise<List<Integer>> cancelled = (merged ? AsyncStream.merge(queue.stream()) : queue.stream()).toList();
            Promise<List<Integer>> other = queue.stream().toList();
            await(Promise.sleep(ZERO));

            cancelled.cancel();
            queue.offer(1);
            queue.close();

            assertThat(await(other)).containsExactly(1);
        });
    }

    @Test
    void noItemIsLostToAStreamThatAnotherThreadCloses() {
        for (int round = 0; round < 300; round++) {
            AsyncQueue<Integer> full = AsyncQueue.unbounded();
            sent.forEach(full::offer);
            AsyncStream<Integer> stream = full.stream();
            Promise<Integer> received = async(test.loop(), () -> {
                int count = 0;
                while (await(stream.next()).isDefined()) {
                    count++;
                }
                return count;
            });
            while (full.size() == sent.size()) {
                Thread.onSpinWait();
            }
            stream.close();
            assertThat(received.join() + full.size()).isEqualTo(sent.size());
        }
    }

    @Test
    void s2_aPermitForAWaiterWhoseLoopHasClosedGoesToTheNext() {
        AsyncSemaphore semaphore = AsyncSemaphore.create(1);
        Resolver<String> holder = Promise.resolver();
        semaphore.withPermit(holder::promise);
        EventLoop old = test.newLoop(EventLoop.builder());
        async(old, () -> log.add(semaphore.withPermit(() -> Promise.resolve(log.add("ran")))))
                .join();
        old.close();
        Promise<String> next = semaphore.withPermit(() -> Promise.resolve("next"));
        holder.resolve("done");
        assertThat(next.join()).isEqualTo("next");
        assertThat(log).doesNotContain("ran");
    }
}
