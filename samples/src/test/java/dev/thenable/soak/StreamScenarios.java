package dev.thenable.soak;

import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncStream;
import io.vavr.control.Option;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** The soak's work on streams. */
final class StreamScenarios {
    private StreamScenarios() {}

    static Map<String, Scenario> all() {
        return Map.of(
                "generator", StreamScenarios::generator,
                "merge", StreamScenarios::merge,
                "asCompleted", StreamScenarios::asCompleted,
                "debounce", StreamScenarios::debounce,
                "flow", StreamScenarios::flow);
    }

    /** Ones without end, from a body that has a thread. */
    static AsyncStream<Integer> generated(Trial trial) {
        return AsyncStream.generate(out -> {
            Runnable release = trial.lease();
            try {
                while (true) {
                    out.emit(await(trial.later(1)));
                }
            } finally {
                release.run();
            }
        });
    }

    /** Counts from 1 without end, and takes a while to release. */
    private static AsyncStream<Integer> counting(Trial trial) {
        Runnable release = trial.lease();
        AtomicInteger count = new AtomicInteger();
        return AsyncStream.pull(
                () -> trial.later(Option.some(count.incrementAndGet())),
                () -> trial.later(0).andFinally(release::run));
    }

    private static Promise<Integer> generator(Trial trial) {
        trial.cancelsItsParts();
        return generated(trial)
                .take(trial.size)
                .mapConcurrent(3, one -> trial.later(one).map(trial::orFail))
                .batch(4)
                .map(CoreScenarios::sum)
                .toList()
                .map(CoreScenarios::sum);
    }

    private static Promise<Integer> merge(Trial trial) {
        trial.cancelsItsParts();
        return AsyncStream.merge(counting(trial), counting(trial), generated(trial))
                .take(trial.size)
                .flatMap(any -> counting(trial).take(1))
                .mapUnordered(3, one -> trial.later(one).map(trial::orFail))
                .batch(4, trial.moment().plusNanos(1))
                .fold(0, (total, batch) -> total + CoreScenarios.sum(batch));
    }

    private static Promise<Integer> asCompleted(Trial trial) {
        trial.cancelsItsParts();
        List<Promise<Integer>> started = new ArrayList<>();
        started.add(trial.watch(trial.later(1).map(trial::orFail)));
        while (started.size() < trial.size) {
            started.add(trial.later(1));
        }
        return AsyncStream.asCompleted(started).fold(0, Integer::sum);
    }

    /** Whichever items are left out, the last is not. */
    private static Promise<Integer> debounce(Trial trial) {
        trial.cancelsItsParts();
        return counting(trial)
                .takeWhile(count -> count <= trial.size)
                .map(trial::orFail)
                .debounce(trial.moment().dividedBy(8).plusNanos(1))
                .fold(0, (earlier, latest) -> latest);
    }

    /** The publisher is on another loop. */
    private static Promise<Integer> flow(Trial trial) {
        return Promise.using(
                Promise.startOn(
                        trial.anyLoop(),
                        () -> Promise.resolve(AsyncStream.from(counting(trial).toPublisher(), 4))),
                items -> items.drop(1).take(trial.size).fold(0, (count, item) -> trial.orFail(item - 1)));
    }
}
