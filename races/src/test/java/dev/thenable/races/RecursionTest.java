package dev.thenable.races;

import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A round of a recursion that another thread has kept, and uses as the loop takes it out of the chain. */
class RecursionTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void l4_aKeptRoundThatIsAttachedToGetsTheOutcome() {
        explorer.explore(stage -> {
            var rounds = new Rounds(stage);

            Promise<String> attached = rounds.awaitKept().map(value -> value);
            rounds.last.resolve("value");

            assertThat(endOf(attached)).isEqualTo("value");
            assertThat(endOf(rounds.outer)).isEqualTo("value");
            return "delivered";
        });
    }

    @Test
    void l4_aKeptRoundThatIsReadSettlesBeforeTheOuterPromise() {
        explorer.explore(stage -> {
            var rounds = new Rounds(stage);
            Promise<String> kept = rounds.awaitKept();
            assertThat(kept.state()).isEqualTo(Promise.State.PENDING);
            rounds.lastReached.await();

            rounds.last.resolve("value");
            Promise.State outerBefore = rounds.outer.state();
            Promise.State seen = kept.state();

            if (outerBefore == Promise.State.FULFILLED) {
                assertThat(seen).isEqualTo(Promise.State.FULFILLED);
            }
            assertThat(endOf(rounds.outer)).isEqualTo("value");
            assertThat(kept.resultNow()).isEqualTo("value");
            return seen;
        });
    }

    @Test
    void l4_aKeptRoundThatIsCancelledStopsTheRoundsOnBothSides() {
        explorer.explore(stage -> {
            var rounds = new Rounds(stage);
            var withdrawals = new AtomicInteger();
            rounds.last.onCancel(withdrawals::incrementAndGet);

            assertThat(rounds.awaitKept().cancel()).isTrue();

            assertThat(endOf(rounds.outer)).isEqualTo(CANCELLED);
            assertThat(stage.finish()).isEmpty();
            boolean reached = rounds.lastReached.getCount() == 0;
            assertThat(withdrawals).hasValue(reached ? 1 : 0);
            return reached ? "reached the last round" : "stopped before";
        });
    }

    private static final class Rounds {
        /** The first few rounds are left in the chain, so this one lies beyond them. */
        private static final int KEPT = 12;

        private static final int LAST = KEPT + 3;

        final Resolver<String> last;
        final CountDownLatch lastReached = new CountDownLatch(1);
        final Promise<String> outer;
        private final CountDownLatch aboutToBeTakenOut = new CountDownLatch(1);
        private Promise<String> kept;

        Rounds(Stage stage) {
            EventLoop loop = stage.sharedLoop();
            last = Promise.resolver();
            outer = Promise.startOn(loop, () -> round(0));
        }

        Promise<String> awaitKept() throws InterruptedException {
            aboutToBeTakenOut.await();
            return kept;
        }

        private Promise<String> round(int number) {
            if (number == LAST) {
                lastReached.countDown();
                return last.promise();
            }
            Promise<String> promise = Promise.resolve().then(nothing -> round(number + 1));
            if (number == KEPT) {
                kept = promise;
            } else if (number == KEPT + 1) {
                aboutToBeTakenOut.countDown();
            }
            return promise;
        }
    }
}
