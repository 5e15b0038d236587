package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import io.vavr.CheckedRunnable;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class QueueAndSemaphoreTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.virtualTime();

    private void inBody(CheckedRunnable code) {
        async(test.loop(), code).join();
    }

    @Test
    void takersAreServedInOrderAndACancelledOneLosesNoItem() {
        inBody(() -> {
            AsyncQueue<String> queue = AsyncQueue.bounded(1);
            Promise<String> first = queue.take();
            Promise<String> cancelled = queue.take();
            Promise<String> third = queue.take();

            cancelled.cancel();
            queue.put("a");
            queue.put(null);

            assertThat(await(Promise.gather(List.of(first, third)))).containsExactly("a", null);
        });
    }

    @Test
    void puttersWaitForRoomInOrderAndACancelledOneAddsNothing() {
        inBody(() -> {
            AsyncQueue<Integer> queue = AsyncQueue.bounded(2);
            List<Promise<Void>> puts =
                    IntStream.range(0, 6).mapToObj(queue::put).toList();
            assertThat(puts)
                    .filteredOn(put -> put.state() == Promise.State.PENDING)
                    .hasSize(4);

            puts.get(2).cancel();
            assertThat(await(queue.take())).isZero();
            assertThat(await(queue.take())).isOne();
            queue.close();

            assertThatThrownBy(() -> await(puts.get(5))).hasMessageContaining("closed");
            assertThatThrownBy(() -> await(queue.put(9))).isInstanceOf(IllegalStateException.class);
            assertThat(await(queue.stream().toList())).containsExactly(3, 4);
            assertThatThrownBy(() -> await(queue.take())).isInstanceOf(NoSuchElementException.class);
        });
    }

    @Test
    void noItemIsLostToTakesThatTimeOutWhileAnotherLoopPuts() {
        AsyncQueue<Integer> queue = AsyncQueue.bounded(3);
        List<Integer> sent = IntStream.range(0, 5000).boxed().toList();
        Promise<?> producer =
                async(test.newLoop(EventLoop.builder()), () -> await(Promise.mapConcurrent(sent, 1, queue::put)));
        List<Integer> received = new ArrayList<>();

        inBody(() -> {
            while (received.size() < sent.size()) {
                await(queue.take()
                        .timeout(Duration.ZERO)
                        .thenAccept(received::add)
                        .catchError(TimeoutException.class, late -> null));
            }
        });

        producer.join();
        assertThat(received).isEqualTo(sent);
    }

    @Test
    void permitsGoInOrderAndComeBackAfterFailureAndCancellation() {
        inBody(() -> {
            AsyncSemaphore semaphore = AsyncSemaphore.create(2);
            List<String> starts = new ArrayList<>();
            IntFunction<Promise<?>> job = id -> semaphore.withPermit(() -> {
                starts.add(id + "@" + ofNanos(test.loop().nanoTime()).toSeconds());
                return id == 1 ? Promise.reject(new IOException()) : Promise.sleep(ofSeconds(1));
            });
            List<Promise<?>> jobs = IntStream.range(0, 8).mapToObj(job).toList();

            jobs.get(0).cancel(); // has its permit, and has not started
            jobs.get(3).cancel(); // waits
            await(Promise.allSettled(jobs));

            assertThat(starts).containsExactly("1@0", "2@0", "4@0", "5@1", "6@1", "7@2");
        });
    }

    @Test
    void aCancelledWaiterIsForgottenWhileThePermitIsStillHeld() {
        AsyncSemaphore semaphore = AsyncSemaphore.create(1);
        Promise<?> holder = semaphore.withPermit(() -> Promise.resolver().promise());
        var captured = new AtomicReference<WeakReference<Object>>();
        inBody(() -> {
            Object payload = new Object();
            captured.set(new WeakReference<>(payload));
            await(semaphore
                    .withPermit(() -> Promise.resolve(payload))
                    .timeout(ofSeconds(1))
                    .settled());
        });

        eventually().until(() -> {
            System.gc();
            return captured.get().get() == null;
        });
        assertThat(holder.cancel()).isTrue();
        assertThat(semaphore.withPermit(() -> Promise.resolve(1)).join()).isOne();
    }

    @Test
    void closingAQueueEndsTheTakesAndStreamsThatWait() {
        inBody(() -> {
            AsyncQueue<String> queue = AsyncQueue.bounded(1);
            Promise<String> take = queue.take();
            Promise<List<String>> items = queue.stream().toList();
            await(Promise.sleep(ofSeconds(1)));

            queue.close();

            assertThatThrownBy(() -> await(take)).isInstanceOf(NoSuchElementException.class);
            assertThat(await(items)).isEmpty();
        });
    }

    @Test
    void permitsThatNobodyWaitedForAreAllThereAgain() {
        inBody(() -> {
            AsyncSemaphore semaphore = AsyncSemaphore.create(2);
            for (int round = 1; round <= 3; round++) {
                await(Promise.gather(IntStream.range(0, 3)
                                .mapToObj(i -> semaphore.withPermit(() -> Promise.sleep(ofSeconds(1))))
                                .toList())
                        .timeout(ofSeconds(9)));
                assertThat(ofNanos(test.loop().nanoTime())).isEqualTo(ofSeconds(2L * round));
            }
        });
    }
}
