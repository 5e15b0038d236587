package dev.thenable.promise;

import dev.thenable.promise.internal.body.BodyCode;
import dev.thenable.promise.internal.body.Scope;
import dev.thenable.promise.internal.kernel.Cell;
import io.vavr.CheckedRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Adds children to a scope of {@link Async#scope} or {@link Async#runScope}. None of them outlives the scope, and the
 * first to fail cancels the others and the scope's body.
 *
 * <pre>{@code
 * Promise<Void> printed = runScope(tasks -> {
 *     for (String url : urls) {
 *         tasks.fork(() -> System.out.println(await(fetch(url))));
 *     }
 * });
 * }</pre>
 *
 * <p>Any thread may use it, and so may the children. A null argument throws {@link NullPointerException}.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class TaskScope {
    private final Scope<?> scope;

    TaskScope(Scope<?> scope) {
        this.scope = scope;
    }

    /**
     * Starts a child body on the scope's loop, as {@link Async#async(Work)} does. In a scope that has failed or been
     * cancelled, the child is cancelled before it starts.
     *
     * @param body if it returns a promise, the scope owns that too
     * @return a promise of what the child returns or throws. It need not be awaited, since its error fails the scope.
     *     Cancelling it stops this child and does not fail the scope, unless the scope's body lets the exception of
     *     awaiting it escape.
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
     * Makes work that has started a child: the scope waits for it, fails if it fails, and cancels it if the scope fails
     * or is cancelled.
     *
     * @param promise is cancelled whoever else wants it, so pass {@code shared.map(v -> v)} in place of a promise that
     *     others share
     * @return that same promise
     * @throws IllegalStateException if the scope has ended
     */
    public <T extends @Nullable Object> Promise<T> own(Promise<T> promise) {
        scope.own(Cell.of(promise, "promise"));
        return promise;
    }
}
