package dev.thenable.promise.internal.kernel;

import java.util.concurrent.CancellationException;

/** The error of a promise that was cancelled by its loop's closing, and not by anybody's choice (L1, L2). */
public final class LoopClosedException extends CancellationException {
    private static final long serialVersionUID = 1;

    public LoopClosedException(String loopName) {
        super("Event loop " + loopName + " closed before this promise settled");
    }

    /** Closing makes one for each body and timer, and all their stacks would show only the loop. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
