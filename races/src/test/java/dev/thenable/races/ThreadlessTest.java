package dev.thenable.races;

import static dev.thenable.promise.Async.async;
import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.runtime.Machine;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A body with no thread, against cancellation. Its machine is written by hand, in place of the compiler's. */
class ThreadlessTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void a3_aThreadlessBodyCancelledAsItResumesIsToldOnce() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Resolver<String> gate = Promise.resolver();
            Resolver<String> cleanup = Promise.resolver();
            var cleaning = new CountDownLatch(1);
            List<Object> log = new ArrayList<>();
            List<Promise<?>> waits = List.of(gate.promise(), Promise.resolver().promise(), cleanup.promise());
            Promise<?> body = stage.startOn(loop, () -> async(awaitingInTurn(waits, log, cleaning)))
                    .get();
            Promise<?> ended = body.andFinally(() -> log.add("ended"));

            stage.start(() -> gate.resolve("resumed"));
            assertThat(body.cancel()).isTrue();
            cleaning.await();
            cleanup.resolve("cleaned");

            assertThat(endOf(ended)).isEqualTo(CANCELLED);
            assertThat(log).isIn(List.of("resumed", "told", "cleaned", "ended"), List.of("told", "cleaned", "ended"));
            return log;
        });
    }

    /** Logs each promise's value. A cancellation skips to the last promise, as to a {@code finally}. */
    private static Machine awaitingInTurn(List<Promise<?>> waits, List<Object> log, CountDownLatch cleaning) {
        return frame -> {
            boolean resuming = frame.position() > 0;
            for (int next = resuming ? frame.position() - 1 : 0; next < waits.size(); resuming = false) {
                if (!resuming && frame.beginAwait(waits.get(next))) {
                    return frame.suspend(next + 1, "ThreadlessTest;awaitingInTurn;1;ThreadlessTest.java");
                }
                try {
                    log.add(frame.endAwait());
                    next++;
                } catch (CancellationException e) {
                    log.add("told");
                    cleaning.countDown();
                    next = Math.max(next + 1, waits.size() - 1);
                }
            }
            return null;
        };
    }
}
