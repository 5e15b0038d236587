package dev.thenable.promise.internal.kernel;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.promise.Callback;
import dev.thenable.promise.Work;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedRunnable;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The one door through which user code enters the library, to be run later. It refuses null (E6), and binds the code
 * to the caller's context (T5, C4).
 */
public final class UserCode {
    private UserCode() {}

    public static <A extends @Nullable Object, B extends @Nullable Object> CheckedFunction1<A, B> function(
            CheckedFunction1<A, B> code, String name) {
        required(code, name);
        Context context = Context.capture();
        return context == null ? code : argument -> context.<B, Throwable>call(() -> code.apply(argument));
    }

    public static <A extends @Nullable Object> CheckedConsumer<A> consumer(CheckedConsumer<A> code, String name) {
        required(code, name);
        Context context = Context.capture();
        return context == null ? code : argument -> run(context, () -> code.accept(argument));
    }

    public static CheckedRunnable runnable(CheckedRunnable code, String name) {
        required(code, name);
        Context context = Context.capture();
        return context == null ? code : () -> run(context, code);
    }

    public static <A extends @Nullable Object> Callback<A> callback(Callback<A> code) {
        required(code, "callback");
        Context context = Context.capture();
        return context == null ? code : (value, error) -> run(context, () -> code.accept(value, error));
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

    private static void run(Context context, CheckedRunnable code) throws Throwable {
        context.<@Nullable Void, Throwable>call(returningNull(code, "code")::call);
    }
}
