package dev.thenable.races;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.stream.AsyncQueue;
import dev.thenable.stream.AsyncSemaphore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Items and permits on their way to a waiter that gives up. None may be lost or doubled. */
class QueueTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void s2_anItemOfferedAsItsTakeIsCancelledGoesToOneTaker() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            AsyncQueue<String> queue = AsyncQueue.unbounded();
            Promise<String> take = stage.startOn(loop, queue::take).get();
            Promise<String> next = stage.startOn(loop, queue::take).get();

            stage.start(() -> queue.offer("first") && queue.offer("second"));
            var cancelled = stage.start(take::cancel);

            assertThat(endOf(take)).isEqualTo(cancelled.get() ? CANCELLED : "first");
            assertThat(endOf(next)).isEqualTo(cancelled.get() ? "first" : "second");
            assertThat(stage.finish()).isEmpty();
            assertThat(queue.size()).isEqualTo(cancelled.get() ? 1 : 0);
            return take.state();
        });
    }

    @Test
    void s2_aWorkerThatIsCancelledFromAnotherThreadLosesNoItem() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            AsyncQueue<String> queue = AsyncQueue.unbounded();
            List<String> items = List.of("first", "second", "third");
            items.forEach(queue::offer);
            List<String> done = new ArrayList<>();
            var working = new CountDownLatch(1);
            Promise<?> worker = async(loop, () -> {
                working.countDown();
                while (true) {
                    done.add(await(queue.take()));
                }
            });
            Promise<?> ended = worker.andFinally(() -> {});

            working.await();
            assertThat(worker.cancel()).isTrue();

            assertThat(endOf(ended)).isEqualTo(CANCELLED);
            assertThat(stage.finish()).isEmpty();
            assertThat(done).isEqualTo(items.subList(0, items.size() - queue.size()));
            return done.size();
        });
    }

    @Test
    void c5_itemsThatTwoThreadsGiveUpAreReceivedOrKeepTheirOrder() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            AsyncQueue<String> queue = AsyncQueue.unbounded();
            List<String> items = List.of("first", "second", "third");
            items.forEach(queue::offer);
            List<String> received = new ArrayList<>();
            Promise<?> first =
                    stage.startOn(loop, () -> queue.take().map(received::add)).get();
            stage.start(first::cancel);
            Promise<?> second =
                    stage.startOn(loop, () -> queue.take().map(received::add)).get();
            stage.start(second::cancel);

            assertThat(stage.finish()).isEmpty();
            List<String> left = new ArrayList<>();
            while (queue.size() > 0) {
                left.add(queue.take().resultNow());
            }
            assertThat(left).isSorted();
            left.addAll(received);
            assertThat(left).containsExactlyInAnyOrderElementsOf(items);
            return received.size();
        });
    }

    @Test
    void s2_anItemOfferedAtAPollsDeadlineIsTakenOrStays() {
        explorer.explore(stage -> {
            EventLoop loop = stage.newVirtualTimeLoop();
            AsyncQueue<String> queue = AsyncQueue.unbounded();
            var almostDue = new CountDownLatch(1);

            stage.start(() -> {
                almostDue.await();
                return queue.offer("item");
            });
            var poll = stage.startOn(loop, () -> {
                loop.setTimeout(ofSeconds(1).minusNanos(1), almostDue::countDown);
                return queue.poll(ofSeconds(1));
            });

            String end = endOf(poll.get());
            assertThat(stage.finish()).isEmpty();
            assertThat(end).isEqualTo(queue.size() == 0 ? "Some(item)" : "None");
            return end;
        });
    }

    @Test
    void s2_aPutThatGetsRoomAsTheQueueClosesIsInOrRefused() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            AsyncQueue<String> queue = AsyncQueue.bounded(1);
            assertThat(queue.offer("first")).isTrue();
            Promise<String> put = stage.startOn(loop, () -> queue.put("second").map(nothing -> "in"))
                    .get();

            var taken = stage.start(() -> endOf(queue.take()));
            stage.startOn(loop, () -> "a turn, in which the put may get in").get();
            queue.close();

            assertThat(taken.get()).isEqualTo("first");
            assertThat(endOf(put)).isIn("in", "IllegalStateException");
            assertThat(endOf(queue.take())).isEqualTo(endOf(put).equals("in") ? "second" : "NoSuchElementException");
            return endOf(put);
        });
    }

    @Test
    void s2_anItemOfferedAsItsTakersLoopClosesIsTakenOrStays() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            EventLoop loop = stage.newLoop();
            AsyncQueue<String> queue = AsyncQueue.unbounded();
            Promise<String> take = stage.startOn(loop, queue::take).get();

            stage.start(() -> queue.offer("item"));
            loop.close();

            String end = endOf(take);
            assertThat(stage.finish()).isEmpty();
            assertThat(end).isEqualTo(queue.size() == 0 ? "item" : CANCELLED);
            return end;
        });
    }

    @Test
    void c5_aPermitReleasedAsItsWaiterIsCancelledIsNeitherLostNorDoubled() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            AsyncSemaphore semaphore = AsyncSemaphore.create(1);
            Resolver<String> held = Promise.resolver();
            Promise<String> holder = stage.startOn(loop, () -> semaphore.withPermit(held::promise))
                    .get();
            // A waiter gives up its place on its own loop, so only one on another loop races with the release.
            EventLoop other = stage.newLoop();
            Promise<String> waiter = stage.startOn(other, () -> semaphore.withPermit(() -> Promise.resolve("served")))
                    .get();

            stage.startOn(loop, () -> held.resolve("done"));
            boolean cancelled = stage.startOn(other, waiter::cancel).get();

            var inside = new AtomicInteger();
            Callable<Promise<Integer>> alone = () -> {
                inside.incrementAndGet();
                return Promise.sleep(Duration.ofMillis(100)).map(slept -> inside.getAndDecrement());
            };
            var later = stage.startOn(
                    loop, () -> Promise.gather(List.of(semaphore.withPermit(alone), semaphore.withPermit(alone))));
            assertThat(endOf(holder)).isEqualTo("done");
            assertThat(endOf(waiter)).isEqualTo(cancelled ? CANCELLED : "served");
            assertThat(later.get().join()).containsExactly(1, 1);
            return waiter.state();
        });
    }
}
