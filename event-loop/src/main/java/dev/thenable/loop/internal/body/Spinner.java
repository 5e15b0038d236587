package dev.thenable.loop.internal.body;

/**
 * Waits for the baton without parking, while that pays: spins that were in vain make it skip more and more of them. Its
 * state is only a hint, so threads may race on it.
 */
final class Spinner {
    private static final boolean CORE_TO_SPARE = Runtime.getRuntime().availableProcessors() > 1;

    private final long limitNanos;
    private final int maxSkipped;
    private int toSkip;
    private int penalty;

    Spinner(long limitNanos, int maxSkipped) {
        this.limitNanos = limitNanos;
        this.maxSkipped = maxSkipped;
    }

    /** False if the caller has to park after all. */
    boolean spinUntilHolding(Baton baton) {
        if (!CORE_TO_SPARE) {
            return false;
        }
        if (toSkip > 0) {
            toSkip--;
            return false;
        }
        long start = System.nanoTime();
        while (!baton.isMine()) {
            if (System.nanoTime() - start > limitNanos) {
                toSkip = penalty;
                penalty = Math.min(maxSkipped, penalty * 2 + 1);
                return false;
            }
            Thread.onSpinWait();
        }
        if (penalty != 0) {
            penalty = 0;
        }
        return true;
    }
}
