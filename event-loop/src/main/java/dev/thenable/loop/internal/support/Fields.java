package dev.thenable.loop.internal.support;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Access to the fields of lock-free structures. */
public final class Fields {
    private Fields() {}

    public static VarHandle handle(MethodHandles.Lookup lookup, Class<?> owner, String name, Class<?> type) {
        try {
            return lookup.findVarHandle(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("No field " + name + " in " + owner, e);
        }
    }

    /** A field that is cleared to free memory, read at a point where it has not been cleared yet. */
    public static <T> T present(@Nullable T value) {
        return Objects.requireNonNull(value);
    }
}
