package dev.thenable.test;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ThenableExtension.class)
class ReadyItemsTest {
    @Test
    void k2_o6_aBacklogLetsATaskInAndIsStillTakenWholeBeforeTheLoopIsIdle(TestLoop time) {
        List<Integer> backlog = IntStream.range(0, 5_000).boxed().toList();
        AsyncQueue<Integer> queue = AsyncQueue.unbounded();
        backlog.forEach(queue::offer);
        List<Integer> taken = new ArrayList<>();
        int[] takenBeforeTheTask = {-1};

        Promise<Void> worker = async(() -> {
            while (taken.size() < backlog.size()) {
                taken.add(await(queue.take()));
            }
        });
        time.loop().execute(() -> takenBeforeTheTask[0] = taken.size());
        time.runUntilIdle();

        assertThat(takenBeforeTheTask[0]).isBetween(1, 1_024);
        assertThat(worker.state()).isEqualTo(Promise.State.FULFILLED);
        assertThat(taken).isEqualTo(backlog);
    }
}
