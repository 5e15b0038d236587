package dev.thenable.stream;

import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.operator.Deferred;
import java.util.IdentityHashMap;

/**
 * The errors that a stream has passed on. Stages throw bare errors, and one may come by several ways, so this is what
 * keeps it from being reported twice, or both received and reported (E3). Any thread.
 */
final class PassedErrors {
    /** The first promise that each was given to, or {@link Cell#DONE} if the error handler got it. */
    private final IdentityHashMap<Throwable, Cell<?>> carriers = new IdentityHashMap<>(2);

    /** Rejects the promise, so that handling any promise with this error handles all. False if it was cancelled. */
    synchronized boolean reject(Deferred<?> promise, Throwable error) {
        Cell<?> first = carriers.get(error);
        if (first == null || first == Cell.DONE) {
            boolean rejected = promise.complete(null, error);
            if (rejected) {
                carriers.put(error, promise);
            }
            return rejected;
        }
        boolean rejected = promise.resolve(Outcomes.passedOn(first.claim()));
        if (!rejected) {
            first.unclaim();
        }
        return rejected;
    }

    /** False if it has been passed on already. Otherwise the caller reports it. */
    synchronized boolean takeToReport(Throwable error) {
        return carriers.putIfAbsent(error, Cell.DONE) == null;
    }

    synchronized boolean contains(Throwable error) {
        return carriers.containsKey(error);
    }
}
