package dev.thenable.promise.runtime;

import dev.thenable.promise.Promise;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Where a {@link Machine} keeps its place and its variables. Each wait compiles to:
 *
 * <pre>{@code
 * if (frame.beginAwait(promise)) {
 *     frame.saveReference(0, user);
 *     return frame.suspend(1, place);
 * }
 * // At position 1 the machine takes its variables back, and goes on here.
 * Object value = frame.endAwait();
 * }</pre>
 *
 * <p>The {@code begin} methods return whether the machine must suspend. They never throw: the {@code end} method that
 * follows does, at the user's line and within the user's {@code try}.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public interface Frame {
    /** {@return 0 at the start, and then what was last passed to {@link #suspend}} */
    int position();

    /** Begins an {@code await} or a {@code join()}. */
    boolean beginAwait(@Nullable Promise<?> promise);

    /** Begins an {@code emit}, which {@link #endAwait} ends. */
    boolean beginEmit(@Nullable Object emitter, @Nullable Object item);

    /** Begins a round of a for-each over {@code awaitEach()}. */
    boolean beginHasNext(Iterator<?> items);

    /** {@return what {@code await} does} */
    @Nullable
    Object endAwait() throws Throwable;

    /** {@return what {@code join()} does} */
    @Nullable
    Object endJoin();

    /** {@return what {@code hasNext()} does} */
    boolean endHasNext(Iterator<?> items);

    /**
     * {@return what the machine is to return now}
     *
     * @param position above 0
     * @param place for dumps: the class, method, line and file of the wait, with a semicolon between each two
     */
    Object suspend(int position, String place);

    /** Keeps a reference, in a slot numbered from 0. */
    void saveReference(int slot, @Nullable Object value);

    /** {@return the reference in the slot, which the frame then lets go of} */
    @Nullable
    Object takeReference(int slot);

    /** Keeps the bits of a primitive, in a slot numbered from 0. These slots are apart from those of references. */
    void saveBits(int slot, long bits);

    /** {@return the bits in the slot} */
    long takeBits(int slot);
}
