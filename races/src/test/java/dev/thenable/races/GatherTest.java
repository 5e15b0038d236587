package dev.thenable.races;

import static dev.thenable.races.Ends.CANCELLED;
import static dev.thenable.races.Ends.endOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The inputs of a combinator, most of which are counted by whoever settles them, without a tick. */
class GatherTest {
    @RegisterExtension
    final Explorer explorer = new Explorer();

    @Test
    void t3_inputsSettledByTwoThreadsAndTheLoopAreAllGathered() {
        explorer.explore(stage -> {
            EventLoop loop = stage.sharedLoop();
            Resolver<String> a = Promise.resolver();
            Resolver<String> b = Promise.resolver();
            Resolver<String> c = Promise.resolver();
            Promise<List<String>> all = Promise.gather(List.of(a.promise(), b.promise(), c.promise()));

            stage.startOn(loop, () -> b.resolve("b"));
            stage.start(() -> a.resolve("a"));
            c.resolve("c");
            Promise.State atOnce = all.state();

            assertThat(all.join()).containsExactly("a", "b", "c");
            return atOnce;
        });
    }

    @Test
    void t3_inputsThatSettleWhileGatherAttachesAreAllGathered() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Resolver<String> a = Promise.resolver();
            Resolver<String> b = Promise.resolver();

            stage.start(() -> a.resolve("a"));
            stage.start(() -> b.resolve("b"));
            Promise<List<String>> all = Promise.gather(List.of(a.promise(), b.promise()));
            Promise.State atOnce = all.state();

            assertThat(all.join()).containsExactly("a", "b");
            return atOnce;
        });
    }

    @Test
    void c7_aGatherIsDecidedOrCancelledButNotBoth() {
        explorer.explore(stage -> {
            stage.sharedLoop();
            Resolver<String> a = Promise.resolver();
            Resolver<String> b = Promise.resolver();
            Promise<List<String>> all = Promise.gather(List.of(a.promise(), b.promise()));

            stage.start(() -> a.resolve("a"));
            var cancelled = stage.start(all::cancel);
            b.resolve("b");

            assertThat(endOf(all)).isEqualTo(cancelled.get() ? CANCELLED : "[a, b]");
            return all.state();
        });
    }
}
