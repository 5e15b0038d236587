package dev.thenable.promise;

/**
 * Tells a loop's error handler of a rejection that nobody consumed. Its {@link #getCause cause} is the promise's error;
 * it has no stack trace of its own.
 *
 * <pre>{@code
 * loop.setErrorHandler(report -> {
 *     Throwable error = report instanceof UnhandledRejectionException ? report.getCause() : report;
 *     error.printStackTrace();
 * });
 * }</pre>
 *
 * <p>A rejection is reported once, if it has no consumer after one real second, or when its loop closes or the JVM
 * exits. To prevent that, await the promise, or end its chain with {@link Promise#catchAccept} or
 * {@link Promise#onSettled}. A cancellation is not reported, unless it reaches a consumer that came after all the
 * others had withdrawn, which {@link Promise#shield} prevents.
 */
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
