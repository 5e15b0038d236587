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

    @Nullable
    Binding bindings;

    Owner owner = Owner.ORDINARY;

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
        return bindings == null && owner == Owner.ORDINARY;
    }

    public final Owner owner() {
        return owner;
    }

    /** From here on, the running code's work is this owner's. */
    public final void setOwner(Owner owner) {
        if (this.owner != owner) { // it hardly ever changes, and a store costs a collector's barrier
            this.owner = owner;
        }
    }
}
