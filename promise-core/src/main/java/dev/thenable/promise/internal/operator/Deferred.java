package dev.thenable.promise.internal.operator;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.Fields;
import dev.thenable.loop.internal.support.StackRoom;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Failure;
import dev.thenable.promise.internal.kernel.Follower;
import dev.thenable.promise.internal.kernel.Outcomes;
import dev.thenable.promise.internal.kernel.Parcel;
import dev.thenable.promise.internal.kernel.UserCode;
import io.vavr.CheckedConsumer;
import io.vavr.CheckedRunnable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The promise of a {@link Resolver}. */
public final class Deferred<T extends @Nullable Object> extends Follower<T> {
    private static final VarHandle HOOKS = Fields.handle(MethodHandles.lookup(), Deferred.class, "hooks", Hook.class);

    private record Hook(
            Loop loop,
            CheckedRunnable action,
            @Nullable Context context,
            @Nullable Hook earlier) {
        void run() throws Throwable {
            UserCode.runIn(context, action);
        }
    }

    /** Following moves {@code loop} to where the ticks are seen. */
    private final Loop home;

    private final boolean madeOnLoop;

    /** Newest first. Whoever swaps the list out deals with it, so each hook runs at most once. */
    private volatile @Nullable Hook hooks;

    private volatile boolean following;

    /** Its maker's, in which an error is reported. Null once settled. A thread that sees an older one does no harm. */
    private @Nullable Context context;

    Deferred(Loop home, @Nullable Context context) {
        super(home, true);
        this.home = home;
        this.madeOnLoop = home.inLoop();
        this.context = context;
    }

    /** Captures nothing, since that would run wrappers under the library's locks (T3). */
    public static <T extends @Nullable Object> Deferred<T> here() {
        ThreadState maker = ThreadState.current();
        return new Deferred<>(Loop.currentIn(maker), maker == null ? null : maker.context());
    }

    @Override
    protected Loop home() {
        return home;
    }

    /** Rejects if there is an error, and otherwise fulfils. */
    public boolean complete(@Nullable Object value, @Nullable Throwable error) {
        return resolve(error != null ? new Failure(error) : Outcomes.ofValue(value));
    }

    public boolean resolve(Object outcome) {
        StackRoom.require();
        boolean won = outcome instanceof Parcel parcel
                ? handOver(parcel)
                : settleUnlessFollowing(outcome instanceof Failure failure ? failure.orIn(context) : outcome);
        if (won) {
            forgetHooks();
        }
        return won;
    }

    private boolean settleUnlessFollowing(Object outcome) {
        return (madeOnLoop && !home.inLoop())
                ? settleFor(home, outcome, Guard.UNLESS_LOCKED_IN)
                : settle(outcome, Guard.UNLESS_LOCKED_IN);
    }

    public boolean handOver(T value, CheckedConsumer<? super T> ifDropped) {
        GiveBack giveBack = new GiveBack(Loop.here(), Context.running(), () -> ifDropped.accept(value));
        Parcel parcel = Parcel.of(value, giveBack);
        if (!resolve(parcel)) {
            parcel.drop();
        }
        return !parcel.isDropped();
    }

    /** Runs on the producer's loop, which may own what the value goes back to. There it does not wait its turn. */
    private record GiveBack(@Nullable Loop loop, @Nullable Context context, CheckedRunnable action)
            implements Runnable {
        @Override
        public void run() {
            if (loop == null || loop.inLoop()) {
                runHere();
            } else {
                loop.schedule(Job.of(this::runHere));
            }
        }

        private void runHere() {
            try {
                UserCode.runIn(context == null ? Context.EMPTY : context, action);
            } catch (Throwable error) {
                (loop == null ? Loop.current() : loop).report(error);
            }
        }
    }

    public boolean follow(Cell<?> other) {
        if (other == this) {
            return resolve(Outcomes.ofCall(() -> toFollow(other)));
        }
        if (!lockIn()) {
            return false;
        }
        Loop here = Loop.here();
        loop = here != null ? here : home;
        following = true;
        if (here != null) {
            here.schedule(adopt(other));
        } else {
            followAtOnce(other);
        }
        if (wasCancelled()) {
            Cancellation.withdrawNow(this, null);
        }
        return true;
    }

    /** For a maker that holds no lock. */
    public void captureContext() {
        context = Context.capture();
    }

    public void onCancel(CheckedRunnable action) {
        Loop hookLoop = Loop.current();
        Context captured = Context.capture();
        if (captured != null) {
            context = captured;
        }
        Hook earlier;
        do {
            earlier = hooks;
        } while (!HOOKS.compareAndSet(this, earlier, new Hook(hookLoop, action, captured, earlier)));
        if (!isPending()) {
            if (wasCancelled()) {
                runHooks(Owner.ofStoppedWork());
            } else {
                forgetHooks();
            }
        }
    }

    @Override
    protected @Nullable Job passOn(Cell<?> settled, Loop here) {
        Job next = super.passOn(settled, here);
        if (!wasCancelled()) {
            forgetHooks();
        }
        return next;
    }

    @Override
    protected boolean stopsWhenUnwanted() {
        return following || hooks != null;
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        if (following) {
            super.stop(walk, stopped);
        }
        walk.afterwards(() -> runHooks(stopped));
    }

    private void forgetHooks() {
        context = null;
        if (hooks != null) {
            hooks = null;
        }
    }

    private void runHooks(Owner stopped) {
        context = null;
        ArrayDeque<Hook> inOrder = new ArrayDeque<>(1);
        for (Hook hook = (Hook) HOOKS.getAndSet(this, null); hook != null; hook = hook.earlier) {
            inOrder.push(hook);
        }
        for (Hook hook : inOrder) {
            stopped.hold();
            hook.loop.schedule(Job.of(() -> {
                try {
                    hook.run();
                } catch (Throwable error) {
                    hook.loop.report(error);
                }
                stopped.release();
            }));
        }
    }
}
