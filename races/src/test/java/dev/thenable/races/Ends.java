package dev.thenable.races;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import java.util.concurrent.CancellationException;

/** Says how a promise ended, in a word that is easy to compare. */
final class Ends {
    static final String CANCELLED = "cancelled";

    private Ends() {}

    /** Waits for the promise, and returns its value, {@link #CANCELLED}, or the simple name of its error's class. */
    static String endOf(Promise<?> promise) {
        try {
            return String.valueOf(Async.<Object>await(promise));
        } catch (CancellationException e) {
            return CANCELLED;
        } catch (Exception e) {
            return e.getClass().getSimpleName();
        }
    }
}
