package dev.thenable.promise.internal.kernel;

import java.util.concurrent.CancellationException;

/** The error of a promise that was cancelled because its last consumer withdrew (C2). */
public final class UnwantedException extends CancellationException {
    private static final long serialVersionUID = 1;

    UnwantedException() {
        super("This promise was cancelled because its last consumer withdrew."
                + " To cache or share a promise, keep its shield() instead");
    }

    /** Every timeout makes one of these, and hardly any is ever printed. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
