package dev.thenable.loop.internal.support;

/** A loop's time. It counts from zero, so deadlines compare as plain numbers and can saturate (O4). */
public final class Clock {
    public static final long NEVER = Long.MAX_VALUE;
    public static final Clock REAL = new Clock(false);

    private final boolean virtual;
    private final long origin;

    /** How far a virtual clock has jumped in all. Written on the loop only. */
    private volatile long jumped;

    /** The real time at which a virtual clock began to move between its jumps too (K2). */
    private volatile long followsSince = NEVER;

    private Clock(boolean virtual) {
        this.virtual = virtual;
        this.origin = virtual ? 0 : System.nanoTime();
    }

    public static Clock virtual() {
        return new Clock(true);
    }

    public boolean isVirtual() {
        return virtual;
    }

    public long now() {
        return virtual ? virtualNow() : System.nanoTime() - origin;
    }

    private long virtualNow() {
        return standsStill() ? jumped : Math.min(saturatedSum(jumped, REAL.now() - followsSince), NEVER - 1);
    }

    /** Whether only a jump moves it. */
    public boolean standsStill() {
        return virtual && followsSince == NEVER;
    }

    /** Any thread. */
    public synchronized void followRealTime() {
        if (standsStill()) {
            followsSince = REAL.now();
        }
    }

    /** On the scale of {@link System#nanoTime}, unless virtual. */
    public long nanoTime() {
        return now() + origin;
    }

    public long after(long delayNanos) {
        return saturatedSum(now(), delayNanos);
    }

    /** How long it is until the deadline. */
    public long until(long deadline) {
        return deadline == NEVER ? NEVER : deadline - now();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    public void jumpTo(long deadline) {
        jumped = saturatedSum(jumped, Math.max(0, deadline - virtualNow()));
    }

    public static long saturatedSum(long time, long delay) {
        long sum = time + delay;
        return sum < 0 ? NEVER : sum;
    }
}
