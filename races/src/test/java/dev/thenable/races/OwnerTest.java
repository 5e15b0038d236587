package dev.thenable.races;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.internal.owner.Owner;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The count that says when work has ended, by itself. */
class OwnerTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void c4_anOwnerEndsWithItsLastHoldAndTellsAListenerOnce() {
        explorer.explore(stage -> {
            Owner owner = Owner.ofStoppedWork();
            owner.hold();
            var partsLeft = new AtomicInteger(2);
            Queue<Integer> leftAtTheEnd = new ConcurrentLinkedQueue<>();
            Callable<Boolean> part = () -> {
                owner.hold();
                owner.release();
                partsLeft.decrementAndGet();
                owner.release();
                return true;
            };

            stage.start(part);
            stage.start(part);
            owner.whenEnded(() -> leftAtTheEnd.add(partsLeft.get()));
            boolean atOnce = owner.hasEnded();

            assertThat(stage.finish()).isEmpty();
            assertThat(leftAtTheEnd).containsExactly(0);
            return atOnce ? "ended" : "held";
        });
    }

    @Test
    void c4_aHoldAsTheLastOneIsReleasedKeepsTheOwnerOrIsRefused() {
        explorer.explore(stage -> {
            Owner owner = Owner.ofStoppedWork();
            var ends = new AtomicInteger();
            owner.whenEnded(ends::incrementAndGet);

            var released = stage.start(() -> {
                owner.release();
                return true;
            });
            boolean held = owner.hold();
            released.get();

            assertThat(owner.hasEnded()).isEqualTo(!held);
            if (held) {
                owner.release();
            }
            assertThat(ends).hasValue(1);
            return held ? "held" : "refused";
        });
    }

    @Test
    void c4_anOwnerThatWaitsForOneThatIsEndingEndsAfterIt() {
        explorer.explore(stage -> {
            Owner waiter = Owner.ofStoppedWork();
            Owner awaited = Owner.ofStoppedWork();
            Queue<Boolean> awaitedHadEnded = new ConcurrentLinkedQueue<>();
            waiter.whenEnded(() -> awaitedHadEnded.add(awaited.hasEnded()));

            stage.start(() -> {
                awaited.release();
                return true;
            });
            waiter.waitFor(awaited);
            waiter.release();
            boolean atOnce = waiter.hasEnded();

            assertThat(stage.finish()).isEmpty();
            assertThat(awaitedHadEnded).containsExactly(true);
            return atOnce ? "ended" : "waiting";
        });
    }

    @Test
    void c4_aCircleThatTwoThreadsCloseAtOnceStillEnds() {
        explorer.explore(stage -> {
            Owner a = Owner.ofStoppedWork();
            Owner b = Owner.ofStoppedWork();
            Owner c = Owner.ofStoppedWork();
            Queue<String> ends = new ConcurrentLinkedQueue<>();
            a.whenEnded(() -> ends.add("a"));
            b.whenEnded(() -> ends.add("b"));
            c.whenEnded(() -> ends.add("c"));
            c.waitFor(a);
            c.release();

            stage.start(() -> {
                a.waitFor(b);
                a.release();
                return true;
            });
            b.waitFor(c);
            b.release();

            assertThat(stage.finish()).isEmpty();
            assertThat(ends).containsExactlyInAnyOrder("a", "b", "c");
            return ends;
        });
    }
}
