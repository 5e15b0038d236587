package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.context.Context;
import org.jspecify.annotations.Nullable;

/**
 * Whose failure it is, should it be reported. Null stands for the origin of which nothing is known.
 *
 * @param context that of the code which failed (D3)
 * @param name that of the nearest named promise (D2)
 */
record Origin(@Nullable Context context, @Nullable String name) {
    static @Nullable Origin of(@Nullable Context context, @Nullable String name) {
        return context == null && name == null ? null : new Origin(context, name);
    }
}
