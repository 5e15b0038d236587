package dev.thenable.stream;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import io.vavr.CheckedRunnable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A worker that is cancelled between two awaits runs on to the next, which throws without withdrawing (A3). */
class CancelledWorkerTest extends StreamFixture {
    enum Way {
        TAKE,
        POLL,
        SELECT,
        AWAIT_EACH,
        AWAIT_EACH_OF_MERGE
    }

    private final AsyncQueue<Integer> queue = AsyncQueue.unbounded();

    private void work(Way way, CheckedRunnable job) throws Throwable {
        if (way == Way.AWAIT_EACH || way == Way.AWAIT_EACH_OF_MERGE) {
            AsyncStream<Integer> jobs = way == Way.AWAIT_EACH ? queue.stream() : AsyncStream.merge(queue.stream());
            for (int item : jobs.awaitEach()) {
                log.add(item);
                job.run();
            }
            return;
        }
        while (true) {
            Promise<Integer> next = switch (way) {
                case TAKE -> queue.take();
                case POLL -> queue.poll(ofHours(1)).map(item -> item.get());
                default -> Promise.select(queue.take(), after(1_000, -1));
            };
            log.add(await(next));
            job.run();
        }
    }

    private void cancelDuringFirstJob(Way way) throws Exception {
        Promise<?>[] worker = {null};
        worker[0] = async(() -> work(way, () -> worker[0].cancel()));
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

    @Test
    void a3_itsFinallyMayStillTake() {
        inBody(() -> {
            Promise<?> worker = async(() -> {
                try {
                    await(Promise.sleep(ofHours(1)));
                } finally {
                    log.add(await(queue.take()));
                    queue.stream().awaitEach().forEach(log::add);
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
