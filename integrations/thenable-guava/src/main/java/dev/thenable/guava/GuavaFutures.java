package dev.thenable.guava;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ListenableFuture;
import dev.thenable.promise.Promise;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Converts between promises and Guava's {@link ListenableFuture}, which gRPC's future stubs also return. An error crosses
 * as the same object, and a cancelled future or promise cancels what was made from it. Any thread may call these.
 *
 * <pre>{@code
 * Reply reply = await(GuavaFutures.start(() -> stub.greet(request)).timeout(ofSeconds(2)));
 * }</pre>
 */
public final class GuavaFutures {
    private GuavaFutures() {}

    /**
     * Makes a call whose future is yours alone, and returns its promise. A timeout or a cancellation of the promise calls
     * {@code cancel(true)} on the future, unless a promise of {@link #from} still waits on it. That ends a gRPC call, and
     * interrupts a task of an executor.
     *
     * @param call runs at once, on this thread, and must return a new future. For one that others may wait on, such as a
     *     cache's, use {@link #from}. If it throws or returns null, the promise is rejected.
     * @return a promise that settles as the future does
     * @throws NullPointerException if {@code call} is null
     */
    public static <T extends @Nullable Object> Promise<T> start(
            Callable<? extends ListenableFuture<? extends T>> call) {
        requireNonNull(call, "call must not be null");
        ListenableFuture<? extends T> future;
        try {
            future = requireNonNull(
                    call.call(), "The call given to GuavaFutures.start returned null. Return a ListenableFuture.");
        } catch (Throwable error) {
            return Promise.<T>reject(error);
        }
        return Promise.<T>from(ImportedFuture.of(future).allowCancel());
    }

    /**
     * Waits for a future that others may wait on too. A timeout or a cancellation of the promise ends only this wait,
     * since a {@code ListenableFuture} cannot tell who else needs it. To stop the work as well, use {@link #start}.
     *
     * @return a promise that settles as the future does
     * @throws NullPointerException if {@code future} is null
     */
    public static <T extends @Nullable Object> Promise<T> from(ListenableFuture<? extends T> future) {
        return Promise.<T>from(ImportedFuture.of(requireNonNull(future, "future must not be null")));
    }

    /**
     * Gives a promise to code that expects a {@code ListenableFuture}. Cancelling the future, as
     * {@code Futures.withTimeout} does, cancels the promise unless something else waits on it. A timed {@code get} stops
     * no work.
     *
     * <p>The future is completed on the thread that would complete {@link Promise#toCompletableFuture()}. On the loop
     * that is to complete it, its untimed {@code get()} suspends or throws as {@link Promise#join()} does. Futures that
     * Guava derives from it cannot do so, and would block that loop.
     *
     * @return a future that completes as the promise does
     * @throws NullPointerException if {@code promise} is null
     */
    public static <T extends @Nullable Object> ListenableFuture<T> toListenableFuture(Promise<? extends T> promise) {
        return ExportedFuture.<T>of(
                requireNonNull(promise, "promise must not be null").toCompletableFuture());
    }
}
