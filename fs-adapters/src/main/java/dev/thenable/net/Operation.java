package dev.thenable.net;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One call on a channel. Its methods run under the lock of its {@link Operations}, and never block. */
interface Operation<T extends @Nullable Object> {
    /** Does what can be done now. Returns false if the rest has to wait until the channel is ready. */
    boolean attempt() throws IOException;

    /** The result, once an attempt has returned true. */
    T value();

    /** Takes the place of the first attempt if another call is pending. May refuse to queue, by throwing. */
    default void joinQueue() {}

    /** The call was cancelled, or its channel closed, before it had finished. */
    default void abandon() {}
}
