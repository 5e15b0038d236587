package dev.thenable.loop.internal.context;

import dev.thenable.loop.internal.owner.Owner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What code takes along from the place where it is handed over: async locals and what wrappers capture (T5), and the
 * owner of its work (C4). Immutable, so all the code of a request shares one. Null stands for the context that has none
 * of these, and costs nothing.
 */
public final class Context {
    /** For code that must not see the context of the thread that happens to run it. */
    public static final Context EMPTY = new Context(null, null, Owner.ORDINARY);

    static {
        Escapes.load();
    }

    private final @Nullable Binding bindings;
    private final @Nullable Runnable wrapped;
    private final Owner owner;

    private Context(@Nullable Binding bindings, @Nullable Runnable wrapped, Owner owner) {
        this.bindings = bindings;
        this.wrapped = wrapped;
        this.owner = owner;
    }

    private static @Nullable Context of(@Nullable Binding bindings, @Nullable Runnable wrapped, Owner owner) {
        return bindings == null && wrapped == null && owner == Owner.ORDINARY
                ? null
                : new Context(bindings, wrapped, owner);
    }

    public static @Nullable Context capture() {
        return captureIn(ThreadState.current());
    }

    /** Like {@link #capture}, for a caller that has looked up its thread's state. */
    public static @Nullable Context captureIn(@Nullable ThreadState state) {
        Context running = state == null ? null : state.context;
        Runnable wrapped = Wrappers.capture();
        if (running == null) {
            return wrapped == null ? null : new Context(null, wrapped, Owner.ORDINARY);
        }
        Owner owner = running.effectiveOwner();
        return wrapped == null && running.wrapped == null && owner == running.owner
                ? running
                : of(running.bindings, wrapped, owner);
    }

    /** The context that the calling code was started in. Unlike capturing, this runs no wrapper. */
    public static @Nullable Context running() {
        ThreadState state = ThreadState.current();
        return state == null ? null : state.context;
    }

    /** The context of the code that threw an error which the caller has just caught (D3). Never throws. */
    public static @Nullable Context ofThrower(Throwable error) {
        try {
            Context left = Escapes.take(error);
            return left != null ? left : capture();
        } catch (Throwable wrapperFailed) {
            return running();
        }
    }

    public boolean hasWrappers() {
        return wrapped != null;
    }

    public Context withoutWrappers() {
        return new Context(bindings, null, owner);
    }

    /** The owner of the work that the calling code starts. */
    public static Owner owner() {
        Context running = running();
        return running == null ? Owner.ORDINARY : running.effectiveOwner();
    }

    private Owner effectiveOwner() {
        return owner == Owner.ORDINARY ? owner : owner.effective();
    }

    public static Owner ownerOf(@Nullable Context context) {
        return context == null ? Owner.ORDINARY : context.owner;
    }

    public static Context withOwner(@Nullable Context context, Owner owner) {
        Context base = context == null ? EMPTY : context;
        return base.owner == owner ? base : new Context(base.bindings, base.wrapped, owner);
    }

    public static @Nullable Object get(Object key) {
        return valueIn(running(), key);
    }

    public static @Nullable Object valueIn(@Nullable Context context, Object key) {
        return context == null ? null : Binding.find(context.bindings, key);
    }

    /** Leaves the owner alone, which changes within the call if the body that makes it is cancelled. */
    public static <R extends @Nullable Object, X extends Throwable> R callWith(
            Object key, @Nullable Object value, Code<R, X> code) throws X {
        ThreadState found = ThreadState.current();
        ThreadState state = found != null ? found : new ThreadState();
        Context before = state.context;
        Context base = before == null ? EMPTY : before;
        Context within = new Context(Binding.with(base.bindings, key, value), base.wrapped, base.owner);
        try {
            state.context = within;
            if (found == null) {
                ThreadState.setCurrent(state);
            }
            return code.call();
        } finally {
            Context after = state.context;
            state.context = before;
            if (found == null) {
                ThreadState.setCurrent(null);
            } else if (after != within) {
                state.setOwner(ownerOf(after));
            }
        }
    }

    public void run(Runnable task) {
        this.<@Nullable Void, RuntimeException>call(() -> {
            task.run();
            return null;
        });
    }

    /** Like {@link #callWithoutFail}, and what the task throws goes to the reporter too. */
    public void runWithoutFail(Runnable task, Consumer<Throwable> reporter) {
        try {
            this.<@Nullable Void, RuntimeException>callWithoutFail(
                    () -> {
                        task.run();
                        return null;
                    },
                    reporter);
        } catch (Throwable error) {
            reporter.accept(error);
        }
    }

    /** For code that somebody depends on: it runs once even if a wrapper fails, whose error goes to the reporter. */
    public <R extends @Nullable Object, X extends Throwable> R callWithoutFail(
            Code<R, X> code, Consumer<Throwable> reporter) throws X {
        return this.<R, X>enter(Wrappers.<R, X>aroundOrWithout(wrapped, code, reporter));
    }

    /** Any number of times, on any threads. */
    public <R extends @Nullable Object, X extends Throwable> R call(Code<R, X> code) throws X {
        return this.<R, X>enter(Wrappers.<R, X>around(wrapped, code));
    }

    private <R extends @Nullable Object, X extends Throwable> R enter(Code<R, X> code) throws X {
        ThreadState found = ThreadState.current();
        ThreadState state = found != null ? found : new ThreadState();
        Context before = state.context;
        try {
            state.context = this == EMPTY ? null : this;
            if (found == null) {
                ThreadState.setCurrent(state);
            }
            return code.call();
        } catch (Throwable error) {
            Escapes.note(error, this);
            throw error;
        } finally {
            state.context = before;
            if (found == null) {
                ThreadState.setCurrent(null);
            }
        }
    }
}
