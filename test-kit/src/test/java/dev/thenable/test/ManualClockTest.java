package dev.thenable.test;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ManualClockTest {
    @Test
    void k2_aTaskThatAnotherThreadSentBeforeItAdvancedRunsBeforeTheClockMoves() {
        var idle = new CompletableFuture<Void>();
        var sent = new CompletableFuture<Void>();
        var ranAt = new CompletableFuture<Long>();
        try (EventLoop loop = EventLoop.builder().virtualTime().build()) {
            ManualClock clock = new ManualClock(Loop.behind(loop), ofSeconds(2));
            // Keeps the loop just past the point where it has found its queue empty.
            Loop.behind(loop).setPacer((time, held) -> {
                idle.complete(null);
                sent.join();
                return clock.onIdle(time, held);
            });
            idle.join();

            loop.execute(() -> ranAt.complete(loop.nanoTime()));
            Promise<?> advanced = clock.advance(ofMinutes(1).toNanos());
            sent.complete(null);
            advanced.join();

            assertThat(ranAt.join()).isZero();
            assertThat(loop.nanoTime()).isEqualTo(ofMinutes(1).toNanos());
        }
    }

    @Test
    void k2_havingPassedOverStuckWorkItStillWaitsForNewWork() {
        List<String> log = new ArrayList<>();
        try (EventLoop loop = EventLoop.builder().virtualTime().build()) {
            Handle[] work = {loop.hold()};
            ManualClock clock = new ManualClock(Loop.behind(loop), ofMillis(1));
            Loop.behind(loop).setPacer((time, held) -> {
                boolean stepped = clock.onIdle(time, held);
                if (!stepped && log.size() == 1) {
                    log.add("waited");
                    work[0].cancel();
                }
                return stepped;
            });
            loop.setTimeout(ofMinutes(1), () -> {
                work[0].cancel(); // so the count alone does not show that the work is new
                work[0] = loop.hold();
                log.add("began");
            });
            loop.setTimeout(ofMinutes(2), () -> log.add("went on"));

            clock.advance(ofMinutes(5).toNanos()).join();
        }

        assertThat(log).containsExactly("began", "waited", "went on");
    }
}
