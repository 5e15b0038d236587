package dev.thenable.loop;

import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EventLoopGroupTest {
    private static List<EventLoop> take(int count, EventLoopGroup group) {
        return Stream.generate(group::next).limit(count).toList();
    }

    @Test
    void nextGivesEachLoopInTurn() {
        try (EventLoopGroup group = EventLoopGroup.create(3)) {
            List<EventLoop> round = take(3, group);
            assertThat(round).doesNotHaveDuplicates().isEqualTo(take(3, group));
        }
    }

    @Test
    void equalKeysShareALoopAndKeysWithAStrideStillSpread() {
        try (EventLoopGroup group = EventLoopGroup.create(4)) {
            assertThat(group.forKey(List.of(1, 2))).isSameAs(group.forKey(new ArrayList<>(List.of(1, 2))));
            assertThat(IntStream.range(-50, 50)
                            .mapToObj(i -> group.forKey(4 * i))
                            .distinct())
                    .hasSize(4);
        }
    }

    @Test
    void l1_closeRunsTheQueuedTasksAndEndsEveryThread() {
        Queue<Thread> threads = new ConcurrentLinkedQueue<>();
        try (EventLoopGroup group = EventLoopGroup.create(3)) {
            take(3, group).forEach(loop -> loop.execute(() -> threads.add(Thread.currentThread())));
        }
        assertThat(threads).hasSize(3).doesNotHaveDuplicates().noneMatch(Thread::isAlive);
    }

    @Test
    void l1_closeOnAMemberDoesNotWaitForItself() {
        EventLoopGroup group = EventLoopGroup.create(2);
        assertThat(CompletableFuture.runAsync(group::close, group.next())).succeedsWithin(ofSeconds(20));
        for (EventLoop loop : take(2, group)) {
            assertThatThrownBy(() -> loop.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
        }
        group.close();
    }

    @Test
    void e6_aGroupNeedsALoop() {
        assertThatThrownBy(() -> EventLoopGroup.create(0)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void l1_closeWaitsForATaskThatIsRunning() {
        Thread closer = Thread.currentThread();
        AtomicBoolean done = new AtomicBoolean();
        try (EventLoopGroup group = EventLoopGroup.create(1)) {
            group.next().execute(() -> {
                eventually().until(() -> closer.getState() == Thread.State.WAITING);
                done.set(true);
            });
        }
        assertThat(done).isTrue();
    }
}
