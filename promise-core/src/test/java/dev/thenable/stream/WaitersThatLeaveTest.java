package dev.thenable.stream;

import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.thenable.promise.Promise;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;

/** A waiter for an item or a permit leaves no timer and no place in line behind, and never waits for nothing. */
class WaitersThatLeaveTest extends StreamFixture {
    private final AsyncQueue<Integer> queue = AsyncQueue.bounded(1);

    @Test
    void e6_aQueueWithNoRoomAndASemaphoreWithNoPermitAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> AsyncQueue.bounded(0))
                .withMessageContaining("capacity");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> AsyncSemaphore.create(0))
                .withMessageContaining("permits");
    }

    @Test
    void c3_aCancelledPollLeavesNoTimer() {
        inBody(() -> {
            queue.poll(ofHours(1)).cancel();

            await(Promise.sleep(ofMillis(1)));
            assertThat(test.loop().stats().timers()).isZero();
        });
    }

    @Test
    void aPollOfAClosedQueueLeavesNoTimer() {
        queue.close();
        inBody(() -> {
            assertThat(errorOf(queue.poll(ofHours(1)))).isInstanceOf(NoSuchElementException.class);

            await(Promise.sleep(ofMillis(1)));
            assertThat(test.loop().stats().timers()).isZero();
        });
    }

    @Test
    void anIdleQueueKeepsNeitherACancelledTakeNorAPollThatGaveUp() throws Exception {
        List<WeakReference<Object>> gone = test.call(() -> {
            Promise<Integer> take = queue.take();
            take.cancel();
            return List.of(new WeakReference<>(take), new WeakReference<>(queue.poll(ofMillis(1))));
        });
        inBody(() -> await(Promise.sleep(ofMillis(2))));

        eventually().until(() -> {
            System.gc();
            return gone.stream().allMatch(waiter -> waiter.refersTo(null));
        });
        assertThat(queue.offer(1)).isTrue();
    }
}
