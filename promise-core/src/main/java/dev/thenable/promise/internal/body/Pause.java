package dev.thenable.promise.internal.body;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import org.jspecify.annotations.Nullable;

/**
 * What a generator's body awaits between two items. It never settles, and the body stays its consumer while it runs.
 * So one pause serves all its items, with no atomic update. A promise for each would outlive every young collection.
 */
public final class Pause extends Cell<@Nullable Void> {
    private final Body<?> body;

    public Pause(Body<?> body) {
        super(body.loop());
        this.body = body;
    }

    /** Any thread. Runs the body to its next suspension: within this call if it can, and otherwise as a job. */
    public void end() {
        if (loop().inLoop() && body.mayRunInCaller()) {
            resume();
        } else {
            loop().schedule(Job.of(this::resume));
        }
    }

    /** A body that is cancelled stays, for its cancellation to take it off. */
    private void resume() {
        StackRoom.require();
        if (body.isPending() && body.source == this) {
            body.source = DONE;
            body.resumeCodeInCaller();
        }
    }

    /** Cancels the body. On its loop, its cleanup runs within this call until it has to wait (S3). */
    public void cancelAndUnwind(String reason) {
        Cell<?> awaited = loop().inLoop() && body.isPending() && body.mayRunInCaller() ? body.source : null;
        boolean withdrew = awaited != null && Cancellation.withdrawNow(body, null);
        Cancellation.cancelWithoutTrace(body, reason);
        if (awaited == null || !withdrew) {
            return;
        }
        if (awaited.peek() instanceof Failure stopped && !stopped.hasEnded()) {
            body.resumeAfterEndOf(awaited);
        } else {
            body.resumeCodeInCaller();
        }
    }

    @Override
    protected boolean stopsWhenUnwanted() {
        return false;
    }
}
