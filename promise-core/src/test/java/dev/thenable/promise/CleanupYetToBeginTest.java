package dev.thenable.promise;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.testing.LoopExtension;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Closing waits for cleanup that is itself still waiting for the work that was stopped. */
class CleanupYetToBeginTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    /** The test's loop is the host, so that its tasks show how far the closing has got. */
    @Test
    void l1_itRunsOnItsOwnLoopOnceTheThreadHasReturned() throws Exception {
        EventLoop closing = test.newLoop(EventLoop.builder().host(test.loop()));
        var begun = new Semaphore(0);
        var mayReturn = new Semaphore(0);
        var cleanedUpOn = new CompletableFuture<EventLoop>();
        var work = new CompletableFuture<Promise<?>>();
        closing.execute(() -> work.complete(Promise.blocking(() -> {
                    begun.release();
                    mayReturn.acquireUninterruptibly();
                    return "unwanted";
                })
                .andFinally(() -> cleanedUpOn.complete(EventLoop.current()))));

        try {
            begun.acquire();
            closing.execute(() -> {
                work.join().cancel();
                closing.close();
            });
            for (int turn = 0; turn < 3; turn++) {
                test.run(() -> {});
            }
            assertThat(cleanedUpOn).isNotDone();
        } finally {
            mayReturn.release();
        }

        assertThat(cleanedUpOn.get(20, SECONDS)).isSameAs(closing);
        closing.close();
    }
}
