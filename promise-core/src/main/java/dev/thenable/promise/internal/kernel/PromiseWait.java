package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.wait.Wait;

/** A promise as an entry among its loop's waits. Closing the loop cancels it. */
public class PromiseWait extends Wait {
    private final Cell<?> promise;

    public PromiseWait(Cell<?> promise) {
        this.promise = promise;
    }

    public final void enter(Kind kind) {
        promise.loop().waits().add(this, kind);
    }

    public final void leave() {
        promise.loop().waits().remove(this);
    }

    @Override
    protected void cutShort() {
        Cancellation.cancelForClosedLoop(promise);
    }
}
