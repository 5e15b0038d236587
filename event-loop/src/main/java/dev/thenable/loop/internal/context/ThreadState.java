package dev.thenable.loop.internal.context;

import dev.thenable.loop.internal.owner.Owner;
import org.jspecify.annotations.Nullable;

/** What the library knows about the code that one thread is running. Only that thread touches it. */
public class ThreadState {
    private static final ThreadLocal<@Nullable ThreadState> OF_OTHER_THREADS = new ThreadLocal<>();

    /** A thread whose state is found by a type check, which a chain's speed depends on. */
    public static final class Carrier extends Thread {
        private @Nullable ThreadState state;

        public Carrier(@Nullable ThreadGroup group, Runnable task, String name) {
            super(group, task, name, 0, false);
        }
    }

    /** That of the running code. The watchdog may look, since a context never changes. */
    @Nullable
    Context context;

    /** What the wrappers that are running are to call. */
    @Nullable
    Runnable payload;

    protected ThreadState() {}

    /** Null on a thread that is running nothing for the library. */
    public static @Nullable ThreadState current() {
        return Thread.currentThread() instanceof Carrier carrier ? carrier.state : OF_OTHER_THREADS.get();
    }

    public static void setCurrent(@Nullable ThreadState state) {
        if (Thread.currentThread() instanceof Carrier carrier) {
            carrier.state = state;
        } else {
            OF_OTHER_THREADS.set(state);
        }
    }

    /** Whether code with no context of its own would see none here. */
    public final boolean isBlank() {
        return context == null;
    }

    public final @Nullable Context context() {
        return context;
    }

    /** Applies no wrappers. */
    public final void setContext(@Nullable Context context) {
        if (this.context != context) { // a store costs a collector's barrier
            this.context = context;
        }
    }

    /** From here on, the running code's work is this owner's. */
    public final void setOwner(Owner owner) {
        if (Context.ownerOf(context) != owner) {
            context = Context.withOwner(context, owner);
        }
    }
}
