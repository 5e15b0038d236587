package dev.thenable.loop.internal.body;

import java.util.concurrent.TimeUnit;

/**
 * How many of a loop's body threads may have their stacks read for errors. On Java 17 each read pauses every thread of
 * the JVM, so thousands of timeouts at once would stall a service that is in trouble already.
 */
final class StackAllowance {
    private static final int PER_SECOND = 64;

    private long since = System.nanoTime();
    private int used;

    synchronized boolean tryTake() {
        long now = System.nanoTime();
        if (now - since >= TimeUnit.SECONDS.toNanos(1)) {
            since = now;
            used = 0;
        }
        if (used == PER_SECOND) {
            return false;
        }
        used++;
        return true;
    }
}
