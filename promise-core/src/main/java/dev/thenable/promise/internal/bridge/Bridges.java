package dev.thenable.promise.internal.bridge;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Listener;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.UserCode;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Other libraries' futures, both ways. Errors keep their identity (E1), and cancellation crosses over (C3). */
public final class Bridges {
    private Bridges() {}

    public static <T extends @Nullable Object> Promise<T> from(CompletionStage<? extends T> stage) {
        Resolver<T> resolver = Promise.<T>resolver();
        resolver.onCancel(() -> cancel(stage));
        var unused = stage.handle((value, error) -> resolver.complete(value, error == null ? null : unwrap(error)));
        return resolver.promise();
    }

    private static Throwable unwrap(Throwable error) {
        Throwable cause = error.getCause();
        return error instanceof CompletionException && cause != null ? cause : error;
    }

    private static void cancel(CompletionStage<?> stage) {
        try {
            (stage instanceof Future<?> future ? future : stage.toCompletableFuture()).cancel(true);
        } catch (UnsupportedOperationException readOnly) {
            // Its maker has ruled cancellation out, as minimalCompletionStage() does.
        }
    }

    public static <T extends @Nullable Object> Promise<T> from(io.vavr.concurrent.Future<? extends T> future) {
        Resolver<T> resolver = Promise.<T>resolver();
        resolver.onCancel(() -> future.cancel(true));
        future.onComplete(
                result -> resolver.complete(result.getOrNull(), result.isFailure() ? result.getCause() : null));
        return resolver.promise();
    }

    public static <T extends @Nullable Object> CompletableFuture<T> toCompletableFuture(Cell<T> promise) {
        CompletableFuture<T> future = new CompletableFuture<>();
        Runnable withdraw = export(
                promise,
                outcome -> outcome instanceof Failure failure
                        ? future.completeExceptionally(failure.error)
                        : future.complete(Outcomes.<T>value(outcome)));
        var unused = future.whenComplete((value, error) -> withdraw.run());
        return future;
    }

    public static <T extends @Nullable Object> io.vavr.concurrent.Future<T> toVavrFuture(Cell<T> promise) {
        io.vavr.concurrent.Promise<T> target = io.vavr.concurrent.Promise.make();
        Runnable withdraw = export(promise, outcome -> target.tryComplete(Outcomes.<T>toTry(outcome)));
        return target.future().onComplete(result -> withdraw.run());
    }

    /**
     * Makes a foreign future a consumer of the promise.
     *
     * @param complete false if the future was cancelled or completed from outside
     * @return what withdraws it, and does nothing once it has the outcome
     */
    private static Runnable export(Cell<?> promise, Predicate<Object> complete) {
        Object outcome = promise.peek();
        if (outcome != null) {
            promise.claim();
            var unused = complete.test(outcome);
            return () -> {};
        }
        Listener<@Nullable Object> listener = new Listener<>(UserCode.<@Nullable Object>callback((value, error) -> {
            if (!complete.test(promise.outcome())) {
                promise.unclaim();
            }
        }));
        promise.attach(listener);
        return () -> Cancellation.withdrawNow(listener, null);
    }
}
