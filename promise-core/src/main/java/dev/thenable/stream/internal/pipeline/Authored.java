package dev.thenable.stream.internal.pipeline;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.promise.Work;
import dev.thenable.promise.internal.kernel.UserCode;
import io.vavr.CheckedFunction1;
import io.vavr.CheckedPredicate;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Has a stream's user code run in the context where it was written, whoever reads the stream (T5). */
public final class Authored {
    private Authored() {}

    /** A read has no context of its own, so code that was written in none needs no wrapping. */
    @SuppressWarnings("serial") // Vavr's functions are Serializable, but these never leave the library
    public static <A extends @Nullable Object, B extends @Nullable Object> CheckedFunction1<A, B> function(
            CheckedFunction1<A, B> code) {
        Context context = Context.capture();
        return context == null ? code : item -> ownedByReader(context).<B, Throwable>call(() -> code.apply(item));
    }

    public static <A extends @Nullable Object> CheckedPredicate<A> predicate(CheckedPredicate<A> code) {
        Context context = Context.capture();
        return context == null ? code : item -> ownedByReader(context).<Boolean, Throwable>call(() -> code.test(item));
    }

    public static <B extends @Nullable Object> Work<B> work(Work<B> code) {
        Context context = Context.capture();
        return context == null ? code : () -> ownedByReader(context).<B, Throwable>call(code::call);
    }

    /** For a release, which must run even if a wrapper fails. */
    public static <B extends @Nullable Object> Work<B> cleanup(Work<B> code) {
        Context context = Objects.requireNonNullElse(Context.capture(), Context.EMPTY);
        return () -> ownedByReader(context).<B, Throwable>callWithoutFail(code::call, UserCode::report);
    }

    /** What cleanup reads is cleanup too, so a closing loop lets it run. */
    private static Context ownedByReader(Context context) {
        Owner reader = Context.owner();
        return reader == Owner.ORDINARY ? context : Context.withOwner(context, reader);
    }
}
