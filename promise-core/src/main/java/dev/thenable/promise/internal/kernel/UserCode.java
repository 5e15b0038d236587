package dev.thenable.promise.internal.kernel;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.promise.Callback;
import dev.thenable.promise.Work;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedRunnable;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Readies user code to be run later: refuses null (E6), and binds it to the caller's context (T5, C4). Where speed
 * matters, a promise keeps the context in a field instead.
 */
public final class UserCode {
    private UserCode() {}

    public static <A extends @Nullable Object, B extends @Nullable Object> CheckedFunction1<A, B> function(
            CheckedFunction1<A, B> code, String name) {
        required(code, name);
        Context context = Context.capture();
        return context == null ? code : argument -> context.<B, Throwable>call(() -> code.apply(argument));
    }

    public static <A extends @Nullable Object> Callback<A> callback(Callback<A> code) {
        required(code, "callback");
        Context context = Context.capture();
        return context == null ? code : (value, error) -> runIn(context, () -> code.accept(value, error));
    }

    public static <B> Callable<B> callable(Callable<B> code, String name) {
        required(code, name);
        Context context = Context.capture();
        return context == null ? code : () -> context.<B, Exception>call(code::call);
    }

    public static <B extends @Nullable Object> Work<B> work(Work<B> code, String name) {
        required(code, name);
        Context context = Context.capture();
        return context == null ? code : () -> context.<B, Throwable>call(code::call);
    }

    public static Work<@Nullable Void> action(CheckedRunnable code, String name) {
        return work(returningNull(code, name), name);
    }

    /** For a void overload that passes its code on to the overload that takes work. */
    public static Work<@Nullable Void> returningNull(CheckedRunnable code, String name) {
        required(code, name);
        return () -> {
            code.run();
            return null;
        };
    }

    /** For callbacks and hooks, which others wait for and which have no promise to reject. */
    public static void runIn(@Nullable Context context, CheckedRunnable code) throws Throwable {
        if (context == null) {
            code.run();
        } else {
            context.<@Nullable Void, Throwable>callWithoutFail(returningNull(code, "code")::call, UserCode::report);
        }
    }

    public static void report(Throwable wrapperFailed) {
        Loop.current().report(wrapperFailed);
    }
}
