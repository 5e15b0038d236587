package dev.thenable.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A host that first runs a turn in a caller that must not have it, and then refuses it from the library's thread. */
class FickleHostTest extends HostFixture {
    @Test
    void h5_theHostIsAskedAgainAndTheLoopStaysOpen() throws Exception {
        var asked = new AtomicInteger();
        EventLoop loop = loopOn(turn -> {
            switch (asked.incrementAndGet()) {
                case 1 -> turn.run();
                case 2 -> throw new RejectedExecutionException("full");
                default -> host.execute(turn);
            }
        });
        var ranOn = new CompletableFuture<Thread>();

        test.run(() -> loop.execute(() -> ranOn.complete(Thread.currentThread())));

        assertThat(ranOn.get(20, TimeUnit.SECONDS)).isSameAs(on(host, Thread::currentThread));
        assertThat(on(loop, () -> "open")).isEqualTo("open");
    }
}
