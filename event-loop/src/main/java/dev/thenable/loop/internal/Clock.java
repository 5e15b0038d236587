package dev.thenable.loop.internal;

/** A loop's time. It counts from zero, so deadlines compare as plain numbers and can saturate (O4). */
final class Clock {
    static final long NEVER = Long.MAX_VALUE;
    static final Clock REAL = new Clock(false);

    private final boolean virtual;
    private final long origin;

    /** Written on the loop only. */
    private volatile long virtualNow;

    private Clock(boolean virtual) {
        this.virtual = virtual;
        this.origin = virtual ? 0 : System.nanoTime();
    }

    static Clock virtual() {
        return new Clock(true);
    }

    boolean isVirtual() {
        return virtual;
    }

    long now() {
        return virtual ? virtualNow : System.nanoTime() - origin;
    }

    /** On the scale of {@link System#nanoTime}, unless virtual. */
    long nanoTime() {
        return now() + origin;
    }

    long after(long delayNanos) {
        return saturatedSum(now(), delayNanos);
    }

    /** How long it is until the deadline. */
    long until(long deadline) {
        return deadline == NEVER ? NEVER : deadline - now();
    }

    void jumpTo(long deadline) {
        if (deadline > virtualNow) {
            virtualNow = deadline;
        }
    }

    static long saturatedSum(long time, long delay) {
        long sum = time + delay;
        return sum < 0 ? NEVER : sum;
    }
}
