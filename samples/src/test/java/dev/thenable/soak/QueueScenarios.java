package dev.thenable.soak;

import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncQueue;
import io.vavr.control.Option;
import java.time.Duration;
import java.util.Map;

/** The soak's work on queues. The producer is on any loop, and stops when the consumer closes the queue. */
final class QueueScenarios {
    private QueueScenarios() {}

    static Map<String, Scenario> all() {
        return Map.of("queue", QueueScenarios::stream, "select", QueueScenarios::select);
    }

    private static Promise<Integer> stream(Trial trial) {
        AsyncQueue<Integer> queue = counting(trial);
        return queue.stream()
                .take(trial.size)
                .fold(0, (last, item) -> follow(trial, last, item))
                .andFinally(queue::close);
    }

    private static Promise<Integer> select(Trial trial) {
        AsyncQueue<Integer> queue = counting(trial);
        return takeAfter(trial, queue, 0).andFinally(queue::close);
    }

    /** Gives up on many takes, none of which may eat an item (S2, C11). */
    private static Promise<Integer> takeAfter(Trial trial, AsyncQueue<Integer> queue, int last) {
        if (last == trial.size) {
            return Promise.resolve(last);
        }
        Duration limit = trial.moment().dividedBy(16);
        Promise<Option<Integer>> next = trial.oneIn(2)
                ? queue.poll(limit)
                : Promise.select(queue.take(), Promise.sleep(limit).<Integer>map(slept -> null))
                        .map(Option::of);
        return next.then(item -> takeAfter(trial, queue, item.isEmpty() ? last : follow(trial, last, item.get())));
    }

    static int follow(Trial trial, int last, int item) throws Injected {
        trial.check(item == last + 1, "took " + item + " after " + last + " (S2)");
        return trial.orFail(item);
    }

    static AsyncQueue<Integer> counting(Trial trial) {
        AsyncQueue<Integer> queue = AsyncQueue.bounded(2);
        trial.watch(Async.<Boolean>async(trial.anyLoop(), () -> {
            try {
                for (int item = 1; ; item++) {
                    await(queue.put(await(trial.later(item))));
                }
            } catch (IllegalStateException closed) {
                return true;
            }
        }));
        return queue;
    }
}
