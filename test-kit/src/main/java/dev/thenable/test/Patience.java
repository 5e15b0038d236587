package dev.thenable.test;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/**
 * How long the extension waits, in real time (K1, K2).
 *
 * @param limit for one wait of a test, and for a loop to answer
 * @param grace for offloaded work to end, and for a test that is stuck to unwind
 * @param pause how the watching thread passes the time between two looks at a test
 */
record Patience(Duration limit, Duration grace, Pause pause) {
    static final Patience USUAL = new Patience(
            Duration.ofSeconds(10), Duration.ofSeconds(2), (ended, nanos) -> ended.await(nanos, NANOSECONDS));

    interface Pause {
        /** Returns whether the test's method has ended. */
        boolean endsWithin(CountDownLatch ended, long nanos) throws InterruptedException;
    }
}
