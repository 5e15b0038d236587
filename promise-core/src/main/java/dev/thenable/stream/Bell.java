package dev.thenable.stream;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import org.jspecify.annotations.Nullable;

/** Wakes the read of a stage that waits for several things, or for another thread. Any thread may ring it. */
final class Bell {
    // Guarded by this.
    private boolean rung;
    private @Nullable Resolver<Boolean> sleeper;

    void ring() {
        Resolver<Boolean> woken;
        synchronized (this) {
            woken = sleeper;
            sleeper = null;
            rung = woken == null;
        }
        if (woken != null) {
            woken.resolve(true);
        }
    }

    /** What a stage returns once it has looked and found nothing. A ring since its last call is not lost. */
    synchronized Stage.Signal await() {
        if (rung) {
            rung = false;
            return Stage.AGAIN;
        }
        if (sleeper == null) {
            sleeper = Promise.resolver();
        }
        return new Stage.Signal(sleeper.promise());
    }
}
