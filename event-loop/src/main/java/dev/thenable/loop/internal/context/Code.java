package dev.thenable.loop.internal.context;

import org.jspecify.annotations.Nullable;

/** Code that may throw. */
public interface Code<R extends @Nullable Object, X extends Throwable> {
    R call() throws X;
}
