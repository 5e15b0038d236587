package dev.thenable.promise;

import static dev.thenable.loop.internal.Arguments.required;

import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedRunnable;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The one door through which user code enters the library, to be run later. It refuses null (E6). */
final class Handover {
    private Handover() {}

    static <A extends @Nullable Object, B extends @Nullable Object> CheckedFunction1<A, B> function(
            CheckedFunction1<A, B> code, String name) {
        return required(code, name);
    }

    static <A extends @Nullable Object> CheckedConsumer<A> consumer(CheckedConsumer<A> code, String name) {
        return required(code, name);
    }

    static <A extends @Nullable Object> Callback<A> callback(Callback<A> code) {
        return required(code, "callback");
    }

    static <B> Callable<B> callable(Callable<B> code, String name) {
        return required(code, name);
    }

    static <B extends @Nullable Object> Work<B> work(Work<B> code, String name) {
        return required(code, name);
    }

    static Work<@Nullable Void> action(CheckedRunnable code, String name) {
        return work(returningNull(code, name), name);
    }

    /** For a void overload that passes its code on to the overload that takes work. */
    static Work<@Nullable Void> returningNull(CheckedRunnable code, String name) {
        required(code, name);
        return () -> {
            code.run();
            return null;
        };
    }
}
