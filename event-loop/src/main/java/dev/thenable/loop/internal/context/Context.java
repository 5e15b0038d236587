package dev.thenable.loop.internal.context;

import dev.thenable.loop.internal.owner.Owner;
import org.jspecify.annotations.Nullable;

/**
 * What code takes along from the place where it is handed over: async locals and what wrappers capture (T5), and the
 * owner of its work (C4). Immutable. Null stands for the context that has none of these, and costs nothing.
 */
public final class Context {
    /** For code that must not see the context of the thread that happens to run it. */
    public static final Context EMPTY = new Context(null, null, Owner.ORDINARY);

    private final @Nullable Binding bindings;
    private final @Nullable Runnable wrapped;
    private final Owner owner;

    private Context(@Nullable Binding bindings, @Nullable Runnable wrapped, Owner owner) {
        this.bindings = bindings;
        this.wrapped = wrapped;
        this.owner = owner;
    }

    public static @Nullable Context capture() {
        return captureAgain(null);
    }

    /** Like {@link #capture}, and gives the earlier context if nothing has changed. */
    public static @Nullable Context captureAgain(@Nullable Context earlier) {
        ThreadState state = ThreadState.current();
        Binding bindings = state == null ? null : state.bindings;
        Owner owner = ownerIn(state);
        Runnable wrapped = Wrappers.capture();
        if (bindings == null && wrapped == null && owner == Owner.ORDINARY) {
            return null;
        }
        return earlier != null && earlier.is(bindings, wrapped, owner)
                ? earlier
                : new Context(bindings, wrapped, owner);
    }

    @SuppressWarnings("ReferenceEquality") // users' values are never compared
    private boolean is(@Nullable Binding bindings, @Nullable Runnable wrapped, Owner owner) {
        return this.bindings == bindings && this.wrapped == wrapped && this.owner == owner;
    }

    public Context withoutWrappers() {
        return new Context(bindings, null, owner);
    }

    /** The task, made to run in the caller's context. */
    public static Runnable bind(Runnable task) {
        Context context = capture();
        return context == null ? task : () -> context.run(task);
    }

    /** The owner of the work that the calling code starts. */
    public static Owner owner() {
        return ownerIn(ThreadState.current());
    }

    private static Owner ownerIn(@Nullable ThreadState state) {
        return state == null || state.owner == Owner.ORDINARY ? Owner.ORDINARY : state.owner.effective();
    }

    public static Owner ownerOf(@Nullable Context context) {
        return context == null ? Owner.ORDINARY : context.owner;
    }

    public static Context withOwner(@Nullable Context context, Owner owner) {
        Context base = context == null ? EMPTY : context;
        return new Context(base.bindings, base.wrapped, owner);
    }

    public static @Nullable Object get(Object key) {
        ThreadState state = ThreadState.current();
        return state == null ? null : Binding.find(state.bindings, key);
    }

    /** Leaves the owner alone, which changes within the call if the body that makes it is cancelled. */
    public static <R extends @Nullable Object, X extends Throwable> R callWith(
            Object key, @Nullable Object value, Code<R, X> code) throws X {
        ThreadState state = ThreadState.current();
        if (state == null) {
            return new Context(Binding.with(null, key, value), null, Owner.ORDINARY).call(code);
        }
        Binding before = state.bindings;
        state.bindings = Binding.with(before, key, value);
        try {
            return code.call();
        } finally {
            state.bindings = before;
        }
    }

    public void run(Runnable task) {
        this.<@Nullable Void, RuntimeException>call(() -> {
            task.run();
            return null;
        });
    }

    /** Any number of times, on any threads. */
    public <R extends @Nullable Object, X extends Throwable> R call(Code<R, X> code) throws X {
        ThreadState found = ThreadState.current();
        ThreadState state = found != null ? found : new ThreadState();
        Binding bindingsBefore = state.bindings;
        Owner ownerBefore = state.owner;
        try {
            state.bindings = bindings;
            state.owner = owner;
            if (found == null) {
                ThreadState.setCurrent(state);
            }
            return Wrappers.<R, X>around(wrapped, code).call();
        } finally {
            state.bindings = bindingsBefore;
            state.owner = ownerBefore;
            if (found == null) {
                ThreadState.setCurrent(null);
            }
        }
    }
}
