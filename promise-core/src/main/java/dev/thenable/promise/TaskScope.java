package dev.thenable.promise;

import dev.thenable.promise.internal.body.BodyCode;
import dev.thenable.promise.internal.body.Scope;
import dev.thenable.promise.internal.kernel.Cell;
import io.vavr.CheckedRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Adds children to a scope of {@link Async#scope}. None of them outlives the scope, and the first to fail cancels the
 * others and the scope's body (A4). Any thread may use it.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class TaskScope {
    private final Scope<?> scope;

    TaskScope(Scope<?> scope) {
        this.scope = scope;
    }

    /**
     * Starts a child body on the scope's loop, as {@link Async#async} does. If the body returns a promise, the scope
     * owns that too (A5). In a scope that has failed or been cancelled, the child is cancelled before it starts.
     *
     * @throws IllegalStateException if the scope has ended
     */
    public <T extends @Nullable Object> Promise<T> fork(Work<? extends T> body) {
        return scope.<T>fork(BodyCode.of(body, "body"));
    }

    /** Like {@link #fork(Work)}, for a body without a value. */
    public Promise<@Nullable Void> fork(CheckedRunnable body) {
        return scope.<@Nullable Void>fork(BodyCode.withoutValue(body, "body"));
    }

    /**
     * Makes a promise a child, and returns it. The scope cancels its children whoever else wants them, so give it
     * {@code shared.map(v -> v)} in place of a promise that others share.
     *
     * @throws IllegalStateException if the scope has ended
     */
    public <T extends @Nullable Object> Promise<T> own(Promise<T> promise) {
        scope.own(Cell.of(promise, "promise"));
        return promise;
    }
}
