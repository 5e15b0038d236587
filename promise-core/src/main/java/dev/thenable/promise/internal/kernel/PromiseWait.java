package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.wait.Wait;

/** A promise as an entry among its loop's waits. Closing the loop cancels it. */
public class PromiseWait extends Wait {
    private final Cell<?> promise;

    public PromiseWait(Cell<?> promise) {
        this.promise = promise;
    }

    public final void enter(Kind kind) {
        Loop loop = promise.loop();
        if (kind != Kind.CLEANUP_AHEAD || !loop.isShared()) {
            loop.waits().add(this, kind);
        } else if (kind() != null) {
            leave(); // no close will come to run that cleanup, so an entry would only keep a dropped chain alive
        }
    }

    public final void leave() {
        promise.loop().waits().remove(this);
    }

    @Override
    protected void cutShort() {
        Cancellation.cancelForClosedLoop(promise);
    }
}
