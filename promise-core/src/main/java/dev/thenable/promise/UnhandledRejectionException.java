package dev.thenable.promise;

/** Tells a loop's error handler of a rejection that nobody consumed (E3). Its cause is the error. */
public final class UnhandledRejectionException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnhandledRejectionException(Throwable error, String where) {
        // No stack trace: it would show only the loop's own check.
        super(
                "A promise was rejected" + where + " and nothing handled it: " + error
                        + ". Await it, or end its chain with a catch method or onSettled.",
                error,
                true,
                false);
    }
}
