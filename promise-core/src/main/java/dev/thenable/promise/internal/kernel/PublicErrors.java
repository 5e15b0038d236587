package dev.thenable.promise.internal.kernel;

import dev.thenable.promise.AggregateException;
import dev.thenable.promise.UnhandledRejectionException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/** Makes the public exceptions, whose constructors are no API and so can't be called from another package. */
public final class PublicErrors {
    private static final MethodHandle UNHANDLED =
            constructor(UnhandledRejectionException.class, Throwable.class, String.class);
    private static final MethodHandle AGGREGATE = constructor(AggregateException.class, List.class);

    private PublicErrors() {}

    static Throwable unhandled(Throwable error, String where) {
        return make(UNHANDLED, error, where);
    }

    public static Throwable aggregate(List<Throwable> errors) {
        return make(AGGREGATE, errors);
    }

    private static Throwable make(MethodHandle constructor, Object... arguments) {
        try {
            return (Throwable) constructor.invokeWithArguments(arguments);
        } catch (Throwable outOfMemory) {
            return outOfMemory;
        }
    }

    private static MethodHandle constructor(Class<?> type, Class<?>... parameters) {
        try {
            return MethodHandles.privateLookupIn(type, MethodHandles.lookup())
                    .findConstructor(type, MethodType.methodType(void.class, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("No constructor in " + type, e);
        }
    }
}
