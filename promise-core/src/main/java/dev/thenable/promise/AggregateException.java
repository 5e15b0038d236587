package dev.thenable.promise;

import java.util.List;

/**
 * Rejects the result of {@link Promise#any(Iterable)} when every promise was rejected, or there was none. The first ten
 * errors are also suppressed exceptions, so a stack trace shows them.
 *
 * <pre>{@code
 * Promise.any(loadUser(1), loadUser(2)).catchError(AggregateException.class, failed -> {
 *     failed.errors().forEach(Throwable::printStackTrace);
 *     return new User(0, "guest");
 * });
 * }</pre>
 */
public final class AggregateException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_SHOWN_IN_TRACE = 10;

    /** The errors, in input order. */
    private final Throwable[] errors;

    AggregateException(List<Throwable> errors) {
        super(
                errors.isEmpty()
                        ? "any() was given no promises, so none can be fulfilled. Pass at least one."
                        : "All " + errors.size() + " promises given to any() were rejected. See errors().");
        this.errors = errors.toArray(new Throwable[0]);
        errors.stream().limit(MAX_SHOWN_IN_TRACE).forEach(this::addSuppressed);
    }

    /** {@return the error of each promise, in the order the promises were given, as an unmodifiable list} */
    public List<Throwable> errors() {
        return List.of(errors);
    }
}
