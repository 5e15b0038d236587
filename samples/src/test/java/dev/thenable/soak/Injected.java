package dev.thenable.soak;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.atomic.AtomicReference;

/** The only failure that a scenario may end with. Any thread may use it. */
final class Injected extends Exception {
    private static final long serialVersionUID = 1;

    final transient Trial trial;

    /** Where it came out, once it has. */
    final transient AtomicReference<String> seenAs = new AtomicReference<>();

    private final long madeAt = System.nanoTime();

    Injected(Trial trial) {
        super(trial.toString(), null, true, false);
        this.trial = trial;
    }

    /** If so, a descheduled thread may have given it its consumer only after it was rightly reported (E3). */
    boolean wasOnItsWayForASecond() {
        return trial.settledAtOrNow() - madeAt >= SECONDS.toNanos(1);
    }
}
