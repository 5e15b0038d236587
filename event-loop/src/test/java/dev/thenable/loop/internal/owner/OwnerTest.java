package dev.thenable.loop.internal.owner;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class OwnerTest {
    private final Owner cleanup = Owner.ofCleanup(Owner.ORDINARY);
    private final Owner group = Owner.ofGroup(cleanup);
    private final Owner stopped = Owner.ofStoppedWork();

    @Test
    void c4_aWaitThatWouldCloseACircleIsRefused() {
        assertThat(group.waitFor(stopped)).isTrue();
        assertThat(stopped.waitFor(group)).isFalse();
    }

    @Test
    void c4_aSecondWaitForAcceptedWorkLastsAsLongAsTheWork() {
        group.waitFor(stopped);
        Owner wait = group.newWaitForAccepted(stopped);
        wait.release();
        assertThat(wait.hasEnded()).isFalse();

        stopped.release();
        assertThat(wait.hasEnded()).isTrue();
    }

    @Test
    void c4_itGivesWayIfTheWorkWaitsForTheCleanupThatMayAwaitTheGroup() {
        stopped.waitFor(cleanup);
        assertThat(group.waitFor(stopped)).isTrue();

        Owner wait = group.newWaitForAccepted(stopped);
        wait.release();

        assertThat(wait.hasEnded()).isTrue();
    }

    /** So long that a search of the whole chain at each link would not end within a test's time. */
    @Tag("slow")
    @Test
    void l4_secondWaitsAlongAChainDoNotSearchIt() {
        List<Owner> chain =
                Stream.generate(() -> Owner.ofGroup(cleanup)).limit(100_000).toList();
        for (int i = 1; i < chain.size(); i++) {
            chain.get(i - 1).waitFor(chain.get(i));
        }
        for (int i = 1; i < chain.size(); i++) {
            chain.get(i - 1).newWaitForAccepted(chain.get(i)).release();
            chain.get(i - 1).release();
        }
        assertThat(chain.get(0).hasEnded()).isFalse();

        chain.get(chain.size() - 1).release();
        assertThat(chain.get(0).hasEnded()).isTrue();
    }
}
