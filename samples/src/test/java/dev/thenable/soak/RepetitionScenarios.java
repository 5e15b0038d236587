package dev.thenable.soak;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncQueue;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** The soak's work that goes round: {@code repeat}, and recursion through {@code then}. */
final class RepetitionScenarios {
    private static final int ROUNDS_PER_STEP = 20;

    /** Feeds a recursion that lasts the whole soak, so whatever a round of it keeps adds up (L4). */
    private final AsyncQueue<Integer> ticks = AsyncQueue.unbounded();

    RepetitionScenarios(EventLoop loop, Ledger ledger) {
        Promise.startOn(loop, this::drainForEver).onSettled((nothing, error) -> {
            if (!(error instanceof NoSuchElementException)) { // which says that the queue was closed
                ledger.fault("the endless recursion ended", error);
            }
        });
    }

    void close() {
        ticks.close();
    }

    Map<String, Scenario> all() {
        return Map.of("repeat", RepetitionScenarios::repeat, "recursion", trial -> recurse(trial, 0));
    }

    private Promise<Void> drainForEver() {
        return ticks.take().then(tick -> drainForEver());
    }

    private Promise<Integer> recurse(Trial trial, int round) throws Injected {
        if (round == trial.size * ROUNDS_PER_STEP) {
            return Promise.resolve(trial.orFail(trial.size));
        }
        trial.check(ticks.offer(round), "was refused by an unbounded queue");
        Promise<Integer> next = trial.oneIn(ROUNDS_PER_STEP) ? trial.later(round + 1) : Promise.resolve(round + 1);
        return next.then(following -> recurse(trial, following));
    }

    /** Only a rejection ends a repetition from inside, so the last run has one. */
    private static Promise<Integer> repeat(Trial trial) {
        trial.repeats();
        AtomicInteger runs = new AtomicInteger();
        AtomicBoolean running = new AtomicBoolean();
        Injected enough = trial.setback();
        Promise<Void> job = Promise.repeat(trial.moment().dividedBy(32).plusNanos(1), () -> {
            trial.check(!running.getAndSet(true), "overlapped its runs (C10)");
            return trial.later(1)
                    .thenAccept(one -> {
                        if (runs.addAndGet(trial.orFail(one)) == trial.size) {
                            throw enough;
                        }
                    })
                    .andFinally(() -> running.set(false));
        });
        return trial.watch(job)
                .map(impossible -> -1)
                .catchThen(error -> error.equals(enough) ? Promise.resolve(runs.get()) : Promise.reject(error));
    }
}
