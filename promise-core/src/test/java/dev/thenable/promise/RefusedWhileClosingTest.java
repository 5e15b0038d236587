package dev.thenable.promise;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.stream.AsyncStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Work that goes on from task to task waits for nothing, but a close that refuses its next task has cut it short. */
class RefusedWhileClosingTest {
    private final EventLoop loop = EventLoop.builder().build();

    @Test
    void l1_aGracefulCloseThatStopsABusyStreamReturnsFalse() {
        Promise<Integer> sum = Promise.startOn(
                loop, () -> AsyncStream.from(Stream.generate(() -> 1)).fold(0, Integer::sum));
        CompletableFuture<Integer> result = sum.toCompletableFuture();

        assertThat(loop.closeGracefully(ofMillis(20))).isFalse();
        assertThat(result).failsWithin(ofSeconds(10));
    }

    @Test
    void l1_aGracefulCloseThatStopsAJobOfManyTasksReturnsFalse() {
        CompletableFuture<RejectedExecutionException> refusal = new CompletableFuture<>();
        loop.execute(() -> step(refusal));

        assertThat(loop.closeGracefully(ofMillis(20))).isFalse();
        assertThat(refusal).isCompleted();
    }

    private void step(CompletableFuture<RejectedExecutionException> refusal) {
        try {
            loop.execute(() -> step(refusal));
        } catch (RejectedExecutionException closed) {
            refusal.complete(closed);
        }
    }
}
