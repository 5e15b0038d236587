package dev.thenable.promise.internal.kernel;

import dev.thenable.promise.UnhandledRejectionException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Makes an {@link UnhandledRejectionException}. Its constructor is no API, and no public call is at hand to pass it in. */
final class UnhandledReport {
    private static final MethodHandle CONSTRUCTOR = constructor();

    private UnhandledReport() {}

    static Throwable of(Throwable error, String where) {
        try {
            return (Throwable) CONSTRUCTOR.invoke(error, where);
        } catch (Throwable outOfMemory) {
            return outOfMemory;
        }
    }

    private static MethodHandle constructor() {
        Class<?> type = UnhandledRejectionException.class;
        try {
            return MethodHandles.privateLookupIn(type, MethodHandles.lookup())
                    .findConstructor(type, MethodType.methodType(void.class, Throwable.class, String.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("No constructor in " + type, e);
        }
    }
}
