package dev.thenable.promise.internal.kernel;

import java.util.concurrent.CancellationException;

/** The error of a promise that was cancelled because its last consumer withdrew (C2, C5). */
public final class UnwantedException extends CancellationException {
    private static final long serialVersionUID = 1;

    private UnwantedException(String message) {
        super(message);
    }

    static UnwantedException forStoppedWork() {
        return new UnwantedException("This promise was cancelled because its last consumer withdrew."
                + " To cache or share a promise, keep its shield() instead");
    }

    static UnwantedException forDroppedValue() {
        return new UnwantedException("This promise's value was for one consumer, and was given back when that"
                + " withdrew. Ask for it anew, or keep the promise's shield() to wait for it more than once");
    }

    /** Every timeout makes one of these, and hardly any is ever printed. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
