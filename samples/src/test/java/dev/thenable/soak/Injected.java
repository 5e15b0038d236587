package dev.thenable.soak;

import java.util.concurrent.atomic.AtomicReference;

/** The only failure that a scenario may end with. Any thread may use it. */
final class Injected extends Exception {
    private static final long serialVersionUID = 1;

    final transient Trial trial;

    /** Where it came out, once it has. */
    final transient AtomicReference<String> seenAs = new AtomicReference<>();

    Injected(Trial trial) {
        super(trial.toString(), null, true, false);
        this.trial = trial;
    }
}
