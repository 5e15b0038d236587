package dev.thenable.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits for what another thread must bring about. */
public final class Patience {
    /** A limit that only a hang reaches. */
    public static final Duration PATIENCE = Duration.ofSeconds(40);

    private Patience() {}

    /** Looks at once and often, and does not fail for a thread that an earlier test has left. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .atMost(PATIENCE);
    }
}
