package dev.thenable.samples;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits for what happens on another thread. */
public final class Waiting {
    private Waiting() {}

    /** Looks at once, outlasts a busy machine, and does not fail for a thread that an earlier test has left. */
    public static ConditionFactory patiently() {
        return Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(2))
                .atMost(ofSeconds(40));
    }
}
