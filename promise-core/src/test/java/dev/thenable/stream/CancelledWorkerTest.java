package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A worker that is cancelled between two awaits runs on to the next, which withdraws and throws (A3). */
@Threadless
class CancelledWorkerTest extends StreamFixture {
    enum Way {
        TAKE,
        POLL,
        SELECT,
        AWAIT_EACH,
        AWAIT_EACH_OF_MERGE
    }

    private final AsyncQueue<Integer> queue = AsyncQueue.unbounded();

    private Promise<?> startWorker(Way way, Runnable job) {
        if (way == Way.AWAIT_EACH || way == Way.AWAIT_EACH_OF_MERGE) {
            AsyncStream<Integer> jobs = way == Way.AWAIT_EACH ? queue.stream() : AsyncStream.merge(queue.stream());
            return async(() -> {
                for (int item : jobs.awaitEach()) {
                    log.add(item);
                    job.run();
                }
            });
        }
        return async(() -> {
            while (true) {
                log.add(await(next(way)));
                job.run();
            }
        });
    }

    private Promise<Integer> next(Way way) {
        return switch (way) {
            case TAKE -> queue.take();
            case POLL -> queue.poll(ofHours(1)).map(item -> item.get());
            default -> Promise.select(queue.take(), after(1_000, -1));
        };
    }

    private void cancelDuringFirstJob(Way way) throws Exception {
        Promise<?>[] worker = {null};
        worker[0] = startWorker(way, () -> worker[0].cancel());
        await(Promise.sleep(ofMillis(1)));
        assertThat(worker[0].state()).isEqualTo(Promise.State.CANCELLED);
        assertThat(log).containsExactly(1);
    }

    @ParameterizedTest
    @EnumSource
    void s2_itTakesNoFurtherItem(Way way) {
        inBody(() -> {
            List.of(1, 2, 3).forEach(queue::offer);
            cancelDuringFirstJob(way);
            queue.close();
            assertThat(await(queue.stream().toList())).containsExactly(2, 3);
        });
    }

    @ParameterizedTest
    @EnumSource
    void s2_itLeavesNoTakeBehind(Way way) {
        inBody(() -> {
            queue.offer(1);
            cancelDuringFirstJob(way);
            queue.offer(2);
            assertThat(queue.size()).isOne();
        });
    }

    private static void cancelFromAnotherThread(Promise<?> worker) throws InterruptedException {
        Thread canceller = new Thread(worker::cancel);
        canceller.start();
        canceller.join();
    }

    /** The cancel falls between the worker's call and its await. */
    private void cancelFromAnotherThreadAfter(Supplier<Promise<Integer>> take) throws Exception {
        Promise<?>[] worker = {null};
        worker[0] = async(() -> {
            await(Promise.resolve());
            while (true) {
                Promise<Integer> next = take.get();
                cancelFromAnotherThread(worker[0]);
                log.add(await(next));
            }
        });
        await(worker[0].andFinally(() -> {}).catchError(CancellationException.class, cancelled -> null));
    }

    @ParameterizedTest
    @EnumSource(names = {"TAKE", "POLL", "SELECT"})
    void c5_itGivesBackAnItemThatItTookJustBeforeAnotherThreadsCancel(Way way) {
        inBody(() -> {
            List.of(1, 2).forEach(queue::offer);
            cancelFromAnotherThreadAfter(() -> next(way));
            assertThat(log).isEmpty();
            queue.close();
            assertThat(await(queue.stream().toList())).containsExactly(1, 2);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"TAKE", "POLL", "SELECT"})
    void s2_itWithdrawsATakeThatItMadeJustBeforeAnotherThreadsCancel(Way way) {
        inBody(() -> {
            cancelFromAnotherThreadAfter(() -> next(way));
            queue.offer(1);
            assertThat(log).isEmpty();
            assertThat(queue.size()).isOne();
        });
    }

    @Test
    void a3_aTakeThatFailedJustBeforeAnotherThreadsCancelIsReportedAndTheCancelIsThrown() throws Exception {
        inBody(() -> {
            queue.close();
            Promise<?>[] worker = {null};
            worker[0] = async(() -> {
                await(Promise.resolve());
                Promise<Integer> next = queue.take();
                cancelFromAnotherThread(worker[0]);
                try {
                    await(next);
                } catch (CancellationException thrown) {
                    log.add(await(after(1, "cleaned")));
                }
            });
            await(Promise.sleep(ofMillis(2)));
            assertThat(log).containsExactly("cleaned");
        });
        test.loop().close();
        assertThat(test.takeReport()).hasCauseInstanceOf(NoSuchElementException.class);
    }

    @Test
    void a3_aCancelOnItsLoopAfterATakeIsThrownByTheNextAwait() {
        inBody(() -> {
            Promise<?>[] worker = {null};
            worker[0] = async(() -> {
                await(Promise.resolve());
                Promise<Integer> next = queue.take();
                worker[0].cancel();
                try {
                    await(Promise.resolve());
                } catch (CancellationException thrown) {
                    log.add(await(next));
                }
            });
            queue.offer(1);
            await(Promise.sleep(ofMillis(1)));
            assertThat(log).containsExactly(1);
        });
    }

    @Test
    void a3_o6_itTakesNoItemOnceTheTaskHasUsedUpItsTimeEither() {
        inBody(() -> {
            for (int item = 0; item <= 2_000; item++) {
                queue.offer(item);
            }
            Resolver<String> go = Promise.resolver();
            Promise<?> worker = async(() -> {
                await(go.promise());
                for (int taken = 0; taken < 2_000; taken++) { // so that the next item would come in a new task
                    queue.take().shield();
                }
                log.add(await(queue.take()));
            });
            go.resolve("go");
            worker.cancel();
            await(Promise.sleep(ofMillis(1)));
            assertThat(log).isEmpty();
            assertThat(await(queue.take())).isEqualTo(2_000);
        });
    }

    @Test
    void a3_itsFinallyMayStillTake() {
        inBody(() -> {
            Promise<?> worker = async(() -> {
                try {
                    await(Promise.sleep(ofHours(1)));
                } finally {
                    log.add(await(queue.take()));
                    for (int item : queue.stream().awaitEach()) {
                        log.add(item);
                    }
                }
            });
            List.of(1, 2).forEach(queue::offer);
            queue.close();
            worker.cancel();
            await(Promise.sleep(ofMillis(1)));
            assertThat(log).containsExactly(1, 2);
        });
    }
}
