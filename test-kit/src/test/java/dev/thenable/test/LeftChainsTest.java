package dev.thenable.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.thenable.promise.Promise;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.platform.testkit.engine.EngineTestKit;

class LeftChainsTest {
    private static final List<String> EVENTS = new CopyOnWriteArrayList<>();

    @ExtendWith(ThenableExtension.class)
    static class WaitingOnACallback {
        @Test
        void leavesAUsing(TestLoop time) {
            var unused = Promise.using(
                            Promise.resolve("connection"),
                            connection -> Promise.resolver().promise(),
                            connection -> Promise.blocking(() -> EVENTS.add("released")))
                    .andFinally(() -> EVENTS.add("finally"));
            time.runUntilIdle();
            EVENTS.add("returned");
        }
    }

    @Test
    void k1_l1_aChainThatWaitsOnACallbackFailsNoTestAndIsCleanedUpBeforeTheNext() {
        EVENTS.clear();

        EngineTestKit.engine("junit-jupiter")
                .selectors(selectClass(WaitingOnACallback.class))
                .execute()
                .testEvents()
                .assertStatistics(tests -> tests.succeeded(1).failed(0));

        assertThat(EVENTS).containsExactly("returned", "released", "finally");
    }
}
