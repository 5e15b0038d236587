package dev.thenable.promise.internal.kernel;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How far a name is looked for, and how far it is taken (D2). */
class NameSearchTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.virtualTime();

    private static List<Promise<Object>> pending(int count) {
        return Stream.generate(() -> Promise.<Object>create(resolver -> resolver.onCancel(() -> {})))
                .limit(count)
                .toList();
    }

    @Test
    void d2_aPromiseWithManySourcesGivesNoMoreThanAreWanted() throws Exception {
        List<Promise<?>> wide = test.call(() -> List.of(
                Promise.gather(pending(10)),
                Promise.mapConcurrent(pending(10), 10, each -> each),
                Async.scope(scope -> {
                    pending(10).forEach(each -> scope.fork(() -> Async.await(each)));
                    return 0;
                })));

        for (Promise<?> promise : wide) {
            List<Cell<?>> given = new ArrayList<>();
            test.run(() -> ((Cell<?>) promise).forEachSource(3, given::add));
            assertThat(given).hasSize(3);
            promise.cancel();
        }
    }

    private static Promise<Object> afterRounds(int rounds, Promise<Object> last) {
        return rounds == 0 ? last : Promise.sleep(ofMillis(1)).then(slept -> afterRounds(rounds - 1, last));
    }

    @Test
    void d2_l4_aCancelTakesTheNameToTheLastRoundOfARecursion() throws Exception {
        Promise<Object> last = test.call(() -> pending(1).get(0));
        test.call(() -> {
                    Promise<Object> poller = afterRounds(20, last).named("poller");
                    return Promise.sleep(ofMillis(30)).map(slept -> poller.cancel());
                })
                .join();

        assertThat(((Failure) ((Cell<?>) last).outcome()).name()).isEqualTo("poller");
    }
}
