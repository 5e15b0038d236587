package dev.thenable.stream;

import static dev.thenable.promise.Promise.State.FULFILLED;
import static dev.thenable.promise.Promise.State.PENDING;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.stream.internal.queue.QueueState;
import io.vavr.CheckedRunnable;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** What happens between the call for a waiter on a loop and that loop's turn, and to those in line behind it. */
class QueueWaitersTest extends StreamFixture {
    private final AsyncQueue<Integer> queue = AsyncQueue.bounded(1);

    @Test
    void s2_putsWaitForTheirLoopAndAreThenAcceptedInOrderAsFarAsThereIsRoom() throws Throwable {
        AsyncQueue<Integer> three = AsyncQueue.bounded(3);
        List.of(1, 2, 3).forEach(three::offer);
        List<Promise<?>> puts = test.call(() -> List.of(three.put(4), three.put(5), three.put(6), three.put(7)));

        whileTheLoopIsBusy(() -> {
            assertThat(takeThree(three)).containsExactly(1, 2, 3);
            assertThat(puts).allMatch(put -> put.state() == PENDING);
        });

        assertThat(puts).map(Promise::state).containsExactly(FULFILLED, FULFILLED, FULFILLED, PENDING);
        assertThat(takeThree(three)).containsExactly(4, 5, 6);
        assertThat(three.take().join()).isEqualTo(7);
    }

    @Test
    void s2_aPutThatIsCancelledAfterRoomWasMadeLeavesTheRoomToTheNext() throws Throwable {
        queue.offer(1);
        List<Promise<?>> puts = test.call(() -> List.of(queue.put(2), queue.put(3)));

        whileTheLoopIsBusy(() -> {
            assertThat(queue.take().resultNow()).isOne();
            puts.get(0).cancel();
        });

        assertThat(puts.get(1).state()).isEqualTo(FULFILLED);
        assertThat(queue.take().resultNow()).isEqualTo(3);
    }

    @Test
    void s2_aTakeThatIsCancelledWithItsItemOnTheWayLeavesTheItemToTheNext() throws Throwable {
        List<Promise<Integer>> takes = test.call(() -> List.of(queue.take(), queue.take()));

        whileTheLoopIsBusy(() -> {
            queue.offer(1);
            takes.get(0).cancel();
        });

        assertThat(takes.get(1).resultNow()).isOne();
    }

    @Test
    void s2_aQueueThatClosesWithItsLastItemOnTheWayDeliversItAndThenRejectsTheNextTake() throws Throwable {
        List<Promise<Integer>> takes = test.call(() -> List.of(queue.take(), queue.take()));
        Promise<Boolean> turnedAway = test.call(
                () -> takes.get(1).map(item -> false).catchError(NoSuchElementException.class, closed -> true));

        whileTheLoopIsBusy(() -> {
            queue.offer(1);
            queue.close();
            assertThat(takes).allMatch(take -> take.state() == PENDING);
        });

        assertThat(takes.get(0).resultNow()).isOne();
        assertThat(turnedAway.resultNow()).isTrue();
    }

    @Test
    void aPutWhoseLoopHasClosedIsAcceptedAndAnItemThatIsSpokenForTakesNoRoom() throws Throwable {
        Promise<Integer> first = test.call(queue::take);
        EventLoop old = test.newLoop(EventLoop.builder());

        whileTheLoopIsBusy(() -> {
            queue.offer(1); // spoken for until the loop is free
            queue.offer(2);
            var put = new CompletableFuture<Promise<?>>();
            old.execute(() -> put.complete(queue.put(3)));
            old.close();
            assertThat(put.join().state()).isEqualTo(PENDING);

            assertThat(queue.take().state()).isEqualTo(FULFILLED);
            put.join().toCompletableFuture().get(20, SECONDS);
        });

        assertThat(first.state()).isEqualTo(FULFILLED);
        assertThat(queue.take().resultNow()).isEqualTo(3);
    }

    /** As when a take falls between a put's first try and its joining the line. */
    @Test
    void aPutThatJoinsTheLineOfAQueueWithRoomIsAcceptedAtOnce() {
        var handoffs = new QueueState(1);

        assertThat(handoffs.put(1).accepted.promise().state()).isEqualTo(FULFILLED);
        assertThat(handoffs.takeNow().value).isEqualTo(1);
    }

    private static List<Integer> takeThree(AsyncQueue<Integer> from) {
        return List.of(
                from.take().resultNow(), from.take().resultNow(), from.take().resultNow());
    }

    /** Runs the code on this thread, and returns once the loop has done what that gave it to do. */
    private void whileTheLoopIsBusy(CheckedRunnable code) throws Throwable {
        var entered = new Semaphore(0);
        var leave = new Semaphore(0);
        test.loop().execute(() -> {
            entered.release();
            leave.acquireUninterruptibly();
        });
        try {
            entered.acquire();
            code.run();
        } finally {
            leave.release();
        }
        test.run(() -> {});
    }
}
