package dev.thenable.promise.internal.kernel;

import org.jspecify.annotations.Nullable;

/** Catches a value that stopped work returns all the same, for the {@code await} that stopped it (A7). Any thread. */
public final class LateValue {
    private volatile @Nullable Object outcome;

    /** Work that returns null has nothing to lose. */
    void offer(Object returned) {
        if (returned != Outcomes.NULL && !(returned instanceof Claimed)) {
            outcome = returned;
        }
    }

    /** Once the work has ended. Null if there is no value. */
    public @Nullable Object take() {
        Object taken = outcome;
        outcome = null;
        return taken;
    }
}
