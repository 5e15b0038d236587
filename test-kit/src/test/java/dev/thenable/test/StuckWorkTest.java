package dev.thenable.test;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.time.Duration.ofMinutes;

import dev.thenable.promise.Promise;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StuckWorkTest {
    @RegisterExtension
    final ThenableExtension extension = Extensions.graceless(Patience.USUAL.pause());

    @Test
    void k2_advancePassesOverOffloadedWorkThatIsStuck(TestLoop time) throws InterruptedException {
        var begun = new CountDownLatch(1);
        Promise<?> call = Promise.blockingInterruptibly(() -> {
                    begun.countDown();
                    new CountDownLatch(1).await();
                })
                .timeout(ofMinutes(1));
        begun.await();

        time.advance(ofMinutes(1));

        assertRejects(TimeoutException.class, call);
        while (time.loop().stats().holds() > 0) {
            time.runUntilIdle(); // the interrupted work gets no grace to return in
        }
    }
}
