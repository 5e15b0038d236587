package dev.thenable.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A host that first runs a turn in a caller that must not have it, and then refuses it from the library's thread. */
class FickleHostTest extends HostFixture {
    @Test
    void h5_theLoopClosesAndStillRunsTheTaskThatItHadAccepted() throws Exception {
        var refusal = new RejectedExecutionException("full");
        var askedBefore = new AtomicBoolean();
        EventLoop loop = loopOn(turn -> {
            if (askedBefore.getAndSet(true)) {
                throw refusal;
            }
            turn.run();
        });
        var ranOn = new CompletableFuture<Thread>();

        test.run(() -> loop.execute(() -> ranOn.complete(Thread.currentThread())));

        assertThat(ranOn.get(20, TimeUnit.SECONDS).getName()).isEqualTo("thenable-host-stand-in");
        assertThatThrownBy(() -> loop.execute(() -> {}))
                .isInstanceOf(RejectedExecutionException.class)
                .cause()
                .isSameAs(refusal);
    }
}
