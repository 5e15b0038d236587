package dev.thenable.races;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A hosted loop's turns, against closing and against a host that stops taking them. */
class HostedTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void h4_closingAsATurnEndsWaitsForEveryTaskThatWasAccepted() {
        explorer.explore(stage -> {
            EventLoop loop = stage.newHostedLoop();
            var runs = new AtomicInteger();
            stage.startOn(loop, () -> "the turn is about to end").get();

            var accepted = stage.start(() -> send(loop, runs));
            loop.close();
            int runsWhenClosed = runs.get();

            assertThat(send(loop, new AtomicInteger()))
                    .as("a task after closing")
                    .isFalse();
            assertThat(runsWhenClosed).isEqualTo(accepted.get() ? 1 : 0);
            return accepted.get() ? "ran" : "refused";
        });
    }

    @Test
    void h5_tasksSentAsTheHostRefusesATurnRunOrAreRefused() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            EventLoop loop = stage.newHostedLoop(1);
            var theirRuns = new AtomicInteger();
            var myRuns = new AtomicInteger();
            stage.startOn(loop, () -> "the host's only turn").get();

            var theirs = stage.start(() -> send(loop, theirRuns));
            boolean mine = send(loop, myRuns);
            boolean accepted = theirs.get();

            assertThat(stage.finish()).isEmpty();
            assertThat(send(loop, new AtomicInteger()))
                    .as("a task after closing")
                    .isFalse();
            assertThat(theirRuns).hasValue(accepted ? 1 : 0);
            assertThat(myRuns).hasValue(mine ? 1 : 0);
            return (theirRuns.get() + myRuns.get()) + " ran";
        });
    }

    /** False if the loop refuses the task. */
    private static boolean send(EventLoop loop, AtomicInteger runs) {
        try {
            loop.execute(runs::incrementAndGet);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }
}
