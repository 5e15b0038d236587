package dev.thenable.stream.internal.pipeline;

import dev.thenable.promise.Promise;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A source or an operator. This is all that passes between two of them:
 *
 * <ul>
 *   <li>A read calls {@link #poll} on the last stage in a plain loop, and each stage polls the one before it. So a ready
 *       item passes them all without a promise.
 *   <li>A poll never waits. It gives an item, {@link #AGAIN}, {@link #WAIT} or {@link #END}, or throws the stream's error.
 *   <li>A stage with something of its own to wait for calls {@link #listen} before it looks, and {@link #wake} when there
 *       is news. Polling too early does no harm.
 *   <li>{@link #release} is called once, and no poll follows it, the end or an error.
 * </ul>
 *
 * One read polls at a time, so a stage needs no lock but for what other threads bring.
 */
public abstract class Stage {
    /** Anything but an item. */
    public enum Signal {
        AGAIN,
        WAIT,
        END
    }

    /** No item yet, so poll again. Looping is left to the read, which knows when to give others a turn. */
    public static final Signal AGAIN = Signal.AGAIN;

    /** Nothing until some stage wakes the read. */
    public static final Signal WAIT = Signal.WAIT;

    public static final Signal END = Signal.END;

    private volatile @Nullable Waker waker;

    /** An item, which may be null, or a {@link Signal}. */
    public abstract @Nullable Object poll(Poll poll) throws Throwable;

    /** Frees this stage and those before it. Other stages call it through {@link Poll#release}. */
    protected abstract Promise<?> release(Poll poll) throws Throwable;

    protected final void listen(Poll poll) {
        if (waker != poll.waker) {
            waker = poll.waker;
        }
    }

    /** Any thread. */
    public final void wake() {
        Waker.wake(waker);
    }

    protected final @Nullable Waker waker() {
        return waker;
    }

    /** For a source: called inside the call that first reads. One that has inputs adds their sources. */
    protected void open(Queue<Stage> more) {}

    /** Whether each item comes with a {@link Poll#giveBack} that puts it where the next poll finds it. */
    protected boolean takesItemsBack() {
        return false;
    }

    /** Whether its release is sure to run no user code. Running that as cleanup costs more than a short stream does. */
    protected boolean holdsNothing() {
        return false;
    }

    /** Gives an item its type back, which {@code AsyncStream} vouches for. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
    public static <T extends @Nullable Object> T cast(@Nullable Object item) {
        return (T) item;
    }
}
