package dev.thenable.promise.internal.body;

import dev.thenable.loop.internal.body.BodyThread;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import org.jspecify.annotations.Nullable;

/**
 * What a generator's body awaits between two items. It never settles: the body is taken off it again, so one pause
 * serves all its items. A promise for each would outlive every young collection.
 */
public final class Pause extends Cell<@Nullable Void> {
    private final Body<?> body;

    public Pause(Body<?> body) {
        super(body.loop());
        this.body = body;
    }

    /** Whether waking it in the caller would cost no switch of threads. */
    public boolean wakesOnLoopThread() {
        return loop().inLoop() && body.source == this && body.thread() == null;
    }

    /** Any thread. Ends the pause in a microtask. */
    public void wake() {
        if (loop().inLoop() && body.source != this) {
            return; // it is on its way to an item already, and must not be woken from the pause after that
        }
        loop().schedule(new Job() {
            @Override
            public @Nullable Job run(Loop here) {
                if (end()) {
                    body.resumeCode();
                }
                return null;
            }

            @Override
            public @Nullable BodyThread resumes() {
                BodyThread thread = body.thread();
                return thread != null && end() ? thread : null;
            }
        });
    }

    /** On the loop. Ends the pause, and runs the body to its next suspension. False if that can't be done now. */
    public boolean wakeInCaller() {
        StackRoom.require();
        if (!body.mayRunInCaller() || !end()) {
            return false;
        }
        body.resumeCodeInCaller();
        return true;
    }

    /** A body that is cancelled stays, for its cancellation to take it off. */
    private boolean end() {
        if (!body.isPending() || !remove(body)) {
            return false;
        }
        body.source = DONE;
        return true;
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
