package dev.thenable.loop;

import static dev.thenable.testing.FullClose.closeFully;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.testing.ChildJvm;
import dev.thenable.testing.LoopExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What closing gracefully waits for, with daemon timers and on the shared loop (L1). */
@Tag(LoopExtension.HOSTED_TOO)
class GracefulCloseTest {
    private static final Duration HOUR = Duration.ofHours(1);

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @Test
    void l1_aDaemonTimeoutFiresWhileTheLoopIsOpen() throws Exception {
        var fired = new CompletableFuture<Boolean>();

        test.loop()
                .setDaemonTimeout(
                        Duration.ofMillis(1), () -> fired.complete(test.loop().inLoop()));

        assertThat(fired.get(20, SECONDS)).isTrue();
    }

    @Test
    void l1_aDaemonTimeoutIsNeitherWaitedForNorCountedAsCutShort() {
        var fired = new AtomicBoolean();
        test.loop().setDaemonTimeout(HOUR, () -> fired.set(true));
        assertThat(test.loop().stats().timers()).isOne();

        assertThat(closeFully(test.loop(), HOUR)).isTrue();

        assertThat(fired).isFalse();
        assertThat(test.loop().stats().timers()).isZero();
    }

    @Test
    @Tag(LoopExtension.NOT_HOSTED)
    void l1_theSharedLoopWaitsForItsWorkTellsTheTruthAndKeepsRunning() throws Exception {
        ChildJvm.run(SharedLoop.class, List.of(), Duration.ofSeconds(50));
    }

    /** In a JVM of its own, where no other test has left work on the shared loop. */
    static final class SharedLoop {
        public static void main(String[] args) throws Exception {
            EventLoop shared = EventLoop.shared();
            var fired = new AtomicBoolean();
            shared.setDaemonTimeout(HOUR, () -> {});
            shared.setTimeout(Duration.ofMillis(300), () -> fired.set(true));
            assertThat(shared.closeGracefully(HOUR)).isTrue();
            assertThat(fired).isTrue();

            Handle timer = shared.setTimeout(HOUR, () -> {});
            assertThat(shared.closeGracefully(Duration.ZERO)).isFalse();
            assertThat(shared.closeGracefully(Duration.ofMillis(20))).isFalse();
            assertThat(shared.stats().timers()).isEqualTo(2);
            timer.cancel();

            Handle work = shared.hold();
            var drained = new CompletableFuture<Boolean>();
            Thread closer = new Thread(() -> drained.complete(shared.closeGracefully(HOUR)));
            closer.setDaemon(true);
            closer.start();
            HostFixture.eventually().until(() -> closer.getState() == Thread.State.TIMED_WAITING);
            assertThat(HostFixture.on(shared, () -> shared.closeGracefully(HOUR)))
                    .isFalse();
            assertThat(drained).isNotDone();
            assertThat(Loop.shared().isDraining())
                    .as("repeated jobs take turns (C10)")
                    .isTrue();
            work.cancel();
            assertThat(drained.get(20, SECONDS)).isTrue();
            assertThat(Loop.shared().isDraining()).isFalse();

            assertThat(HostFixture.on(shared, shared::inLoop)).isTrue();
        }
    }
}
