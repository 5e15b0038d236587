package dev.thenable.promise.runtime;

import dev.thenable.promise.Promise;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Where a {@link Machine} keeps its place and its variables. For generated code only. A body that awaits a promise and
 * then uses a variable compiles to the like of:
 *
 * <pre>{@code
 * Machine body = frame -> {
 *     Object greeting;
 *     if (frame.position() == 0) {
 *         greeting = "Hello, ";
 *         if (frame.beginAwait(loadUser(7))) {
 *             frame.saveReference(0, greeting);
 *             return frame.suspend(1, "Greeter;greet;12;Greeter.java");
 *         }
 *     } else {
 *         greeting = frame.takeReference(0);
 *     }
 *     return (String) greeting + frame.endAwait();
 * };
 * }</pre>
 *
 * <p>The {@code begin} methods return whether the machine must suspend. They never throw: the {@code end} method that
 * follows does, at the user's line and within the user's {@code try}. A frame is used only from within its machine, on
 * the body's loop.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public interface Frame {
    /** {@return 0 at the start, and then what was last passed to {@link #suspend}} */
    int position();

    /**
     * Begins an {@code await}, which {@link #endAwait} ends, or a {@code join()}, which {@link #endJoin} ends.
     *
     * @return whether the machine must suspend first
     */
    boolean beginAwait(@Nullable Promise<?> promise);

    /**
     * Begins an {@code emit}, which {@link #endAwait} ends.
     *
     * @return whether the machine must suspend first
     */
    boolean beginEmit(@Nullable Object emitter, @Nullable Object item);

    /**
     * Begins a round of a for-each over {@code awaitEach()}, which {@link #endHasNext} ends.
     *
     * @return whether the machine must suspend first
     */
    boolean beginHasNext(Iterator<?> items);

    /**
     * Ends an {@code await} or an {@code emit}.
     *
     * @return the awaited value
     * @throws Throwable what {@code await} or {@code emit} would, such as the promise's error or the body's
     *     cancellation
     */
    @Nullable
    Object endAwait() throws Throwable;

    /** {@return the joined value} It throws what {@link Promise#join} would. */
    @Nullable
    Object endJoin();

    /** {@return whether the iterator has another item} It throws what {@code hasNext()} would. */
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
