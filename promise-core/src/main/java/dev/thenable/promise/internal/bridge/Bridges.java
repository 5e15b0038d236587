package dev.thenable.promise.internal.bridge;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.wait.Registry;
import dev.thenable.promise.Callback;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Listener;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.UserCode;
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
        return VavrListener.<T>promiseOf(future);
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

    public static <T extends @Nullable Object> void onSettled(Cell<T> promise, Callback<? super T> callback) {
        Loop here = Loop.here();
        if (here != null) {
            promise.attach(new Listener<T>(here, UserCode.callback(callback)));
        } else {
            onSettled(promise, callback, CallbackLine.SHARED);
        }
    }

    /** The caller's loop counts a callback that runs elsewhere among its waits, as it would one of its own. */
    public static <T extends @Nullable Object> void onSettled(
            Cell<T> promise, Callback<? super T> callback, Executor executor) {
        if (executor instanceof EventLoop loop) {
            promise.attach(new Listener<T>(Loop.behind(loop), UserCode.callback(callback)));
            return;
        }
        required(callback, "callback");
        Loop home = Loop.current();
        home.waits().count(Registry.Outside.CALLBACK, 1);
        var unused = Export.through(executor, promise, outcome -> {
            Listener.<T>call(callback, outcome, home);
            home.waits().count(Registry.Outside.CALLBACK, -1);
            return true;
        });
    }
}
