package dev.thenable.promise;

import static dev.thenable.loop.internal.Arguments.required;

import dev.thenable.compute.Problem;
import dev.thenable.loop.internal.Context;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedRunnable;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The one door through which user code enters the library, to be run later. It refuses null (E6), and binds the code
 * to the caller's context (T5).
 */
final class Handover {
    private Handover() {}

    static <A extends @Nullable Object, B extends @Nullable Object> CheckedFunction1<A, B> function(
            CheckedFunction1<A, B> code, String name) {
        required(code, name);
        Context context = Context.capture();
        return context == null ? code : argument -> context.<B, Throwable>call(() -> code.apply(argument));
    }

    static <A extends @Nullable Object> CheckedConsumer<A> consumer(CheckedConsumer<A> code, String name) {
        required(code, name);
        Context context = Context.capture();
        return context == null ? code : argument -> run(context, () -> code.accept(argument));
    }

    static CheckedRunnable runnable(CheckedRunnable code, String name) {
        required(code, name);
        Context context = Context.capture();
        return context == null ? code : () -> run(context, code);
    }

    static <A extends @Nullable Object> Callback<A> callback(Callback<A> code) {
        required(code, "callback");
        Context context = Context.capture();
        return context == null ? code : (value, error) -> run(context, () -> code.accept(value, error));
    }

    static <B> Callable<B> callable(Callable<B> code, String name) {
        required(code, name);
        Context context = Context.capture();
        return context == null ? code : () -> context.<B, Exception>call(code::call);
    }

    static <B extends @Nullable Object> Work<B> work(Work<B> code, String name) {
        required(code, name);
        Context context = Context.capture();
        return context == null ? code : () -> context.<B, Throwable>call(code::call);
    }

    static <B extends @Nullable Object> Problem<B> problem(Problem<B> code) {
        required(code, "problem");
        Context context = Context.capture();
        return context == null ? code : new BoundProblem<>(context, code);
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

    private static void run(Context context, CheckedRunnable code) throws Throwable {
        context.<@Nullable Void, Throwable>call(returningNull(code, "code")::call);
    }

    private record BoundProblem<B extends @Nullable Object>(Context context, Problem<B> problem) implements Problem<B> {
        @Override
        public List<BoundProblem<B>> split() throws Exception {
            List<? extends Problem<B>> parts = context.call(() -> Computation.partsOf(problem));
            return parts.stream()
                    .map(part -> new BoundProblem<B>(context, part))
                    .toList();
        }

        @Override
        public B solve() throws Exception {
            return context.<B, Exception>call(problem::solve);
        }

        @Override
        public B combine(List<B> parts) throws Exception {
            return context.<B, Exception>call(() -> problem.combine(parts));
        }
    }
}
