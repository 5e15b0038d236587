package dev.thenable.promise.internal.body;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.LateValue;
import dev.thenable.promise.internal.kernel.Overdue;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Watches a body that has been told to stop: reports one that does not (C8), and gives up on it at a close (L1). On its loop only. */
final class Stopping {
    /** An abandoned body that awaits this often is looping on its own catch. */
    private static final int PATIENCE = 100;

    final LateValue lateValue = new LateValue();

    private final Body<?> body;

    /** Set from the first time that it suspends in its cleanup. */
    private @Nullable Overdue overdue;

    private int refusedAwaits;

    Stopping(Body<?> body) {
        this.body = body;
    }

    /** From the body's own code, as its cleanup is about to suspend. False unless that is for the first time. */
    boolean watchCleanup() {
        if (overdue != null) {
            return false;
        }
        overdue = Overdue.watch(
                body.loop(),
                Context.running(),
                () -> report(
                        "An async body was cancelled 5 s ago and has not ended. This is its stack. Probably it has swallowed"
                                + " the CancellationException: let that pass, and keep cleanup short."));
        return true;
    }

    void end() {
        if (overdue != null) {
            overdue.dismiss();
        }
    }

    /** The loop waits no longer: reports the body, and runs it into awaits that throw. */
    void abandon() {
        if (overdue == null || overdue.dismiss()) {
            Throwable report = report(
                    "An async body was still alive 5 s after its loop began to close, and is abandoned. This is its"
                            + " stack. Let CancellationException pass, and keep cleanup short.");
            body.loop().report(report, body.context());
        }
        Cancellation.cancelForClosedLoop(body);
        // What it awaits now is cleanup, which is never cancelled.
        Cell<?> awaited = body.source == null ? null : body.takeSource();
        if (awaited != null && !awaited.leave(body)) {
            awaited.unclaim();
        }
        body.resumeCode();
    }

    /** Gets sterner with an abandoned body that swallows what it is thrown. Null once it must never run again. */
    @Nullable
    Object refuseAwait() {
        String message = "Event loop " + body.loop().name() + " has closed, so this body can't await. Let it return";
        if (++refusedAwaits > 2 * PATIENCE) {
            body.leaveLoop();
            body.freezeCode();
            return null;
        }
        return new Failure(refusedAwaits > PATIENCE ? new Abandoned(message) : new CancellationException(message));
    }

    static boolean isRefusal(Failure failure) {
        return failure.error instanceof Abandoned;
    }

    private Throwable report(String message) {
        return Overdue.report(body, message, body.stack());
    }

    /** Passes a {@code catch (Exception e)}. */
    private static final class Abandoned extends Error {
        private static final long serialVersionUID = 1;

        Abandoned(String message) {
            super(message);
        }
    }
}
