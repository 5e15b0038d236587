package dev.thenable.promise.internal.bridge;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Outcomes;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Other libraries' futures, both ways. Errors keep their identity (E1), and cancellation crosses over (C3). */
public final class Bridges {
    private Bridges() {}

    public static <T extends @Nullable Object> Promise<T> from(CompletionStage<? extends T> stage) {
        return ForeignFuture.<T>promiseOf(stage, listener -> {
            var unused = stage.handle((value, error) -> listener.complete(value, error == null ? null : unwrap(error)));
        });
    }

    private static Throwable unwrap(Throwable error) {
        Throwable cause = error.getCause();
        return error instanceof CompletionException && cause != null ? cause : error;
    }

    public static <T extends @Nullable Object> Promise<T> from(io.vavr.concurrent.Future<? extends T> future) {
        return ForeignFuture.<T>promiseOf(
                future,
                listener -> future.onComplete(result ->
                        listener.complete(result.getOrNull(), result.isFailure() ? result.getCause() : null)));
    }

    public static <T extends @Nullable Object> CompletableFuture<T> toCompletableFuture(Cell<T> promise) {
        Loop here = Loop.here();
        return Bridges.<T>export(here, complete -> Export.to(here, promise, complete));
    }

    public static <T extends @Nullable Object> CompletableFuture<T> toCompletableFuture(
            Cell<T> promise, Executor completer) {
        Loop loop = completer instanceof EventLoop ? Loop.behind(completer) : Loop.here();
        return Bridges.<T>export(loop, complete -> Export.through(completer, promise, complete));
    }

    /** A future that may need the given loop to run before it can complete. */
    private static <T extends @Nullable Object> CompletableFuture<T> export(
            @Nullable Loop needs, Function<Predicate<Object>, Runnable> attach) {
        ExportedFuture<T> future = new ExportedFuture<>(needs);
        future.withdraw = attach.apply(future::take);

        return future;
    }

    public static <T extends @Nullable Object> io.vavr.concurrent.Future<T> toVavrFuture(Cell<T> promise) {
        io.vavr.concurrent.Promise<T> target = io.vavr.concurrent.Promise.make();
        Runnable withdraw = Export.to(Loop.here(), promise, outcome -> target.tryComplete(Outcomes.<T>toTry(outcome)));
        return target.future().onComplete(result -> withdraw.run());
    }
}
