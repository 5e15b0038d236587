package dev.thenable.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits for what another thread must bring about. */
public final class Patience {
    /** A limit that only a hang reaches. */
    public static final Duration PATIENCE = Duration.ofSeconds(20);

    private Patience() {}

    /** Looks at once and often, where Awaitility's default first sleeps for 100 ms. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .atMost(PATIENCE);
    }
}
