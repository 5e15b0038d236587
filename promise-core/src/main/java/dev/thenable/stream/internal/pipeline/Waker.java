package dev.thenable.stream.internal.pipeline;

import dev.thenable.loop.internal.support.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Lets whoever polls go to sleep without missing news from another thread. */
public abstract class Waker {
    private static final VarHandle STATE = Fields.handle(MethodHandles.lookup(), Waker.class, "state", int.class);
    private static final int AWAKE = 0;
    private static final int HAS_NEWS = 1;
    private static final int ASLEEP = 2;

    private volatile int state;

    /** Called once for each sleep, on any thread. Returns who must be woken in turn, if anybody. */
    protected abstract @Nullable Waker onWake();

    /** After a poll has said to wait. False if there has been news since the last call, so poll again. */
    public final boolean trySleep() {
        if (STATE.compareAndSet(this, AWAKE, ASLEEP)) {
            return true;
        }
        state = AWAKE;
        return false;
    }

    /** In a loop, since merges nest to any depth. */
    static void wake(@Nullable Waker first) {
        for (Waker next = first; next != null && next.state != HAS_NEWS; ) {
            next = (int) STATE.getAndSet(next, HAS_NEWS) == ASLEEP ? next.onWake() : null;
        }
    }
}
