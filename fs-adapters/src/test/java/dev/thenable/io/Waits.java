package dev.thenable.io;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import org.awaitility.Awaitility;

/** Waits that outlast a busy machine, and cost nothing on an idle one. */
public final class Waits {
    private static final Duration PATIENCE_WITH_A_HOST = ofSeconds(1);

    private Waits() {}

    public static void eventually(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(5))
                .atMost(ofSeconds(30))
                .until(condition);
    }

    /**
     * Closing stops waiting for a host that begins no turn for a second (H4). So a close that took that long may not be
     * over, and is waited for further once the host has caught up. Any quicker one must have waited by itself.
     */
    public static void closeDespiteASlowHost(Runnable close, ExecutorService host) throws Exception {
        while (true) {
            long began = System.nanoTime();
            close.run();
            if (System.nanoTime() - began < PATIENCE_WITH_A_HOST.toNanos()) {
                return;
            }
            host.submit(() -> {}).get();
        }
    }
}
