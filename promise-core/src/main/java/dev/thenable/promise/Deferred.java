package dev.thenable.promise;

import dev.thenable.loop.internal.Fields;
import dev.thenable.loop.internal.Job;
import dev.thenable.loop.internal.Loop;
import io.vavr.CheckedRunnable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The promise of a {@link Resolver}. */
final class Deferred<T extends @Nullable Object> extends Follower<T> {
    private static final VarHandle HOOKS = Fields.handle(MethodHandles.lookup(), Deferred.class, "hooks", Hook.class);

    private record Hook(
            Loop loop, CheckedRunnable action, @Nullable Hook earlier) {}

    /** Following moves {@code loop} to where the ticks are seen. */
    private final Loop home;

    /** Newest first. Whoever swaps the list out deals with it, so each hook runs at most once. */
    private volatile @Nullable Hook hooks;

    private volatile boolean following;

    Deferred(Loop home) {
        super(home);
        this.home = home;
    }

    @Override
    Loop home() {
        return home;
    }

    boolean resolve(Object outcome) {
        boolean won = settle(outcome, Guard.UNLESS_LOCKED_IN);
        if (won) {
            forgetHooks();
        }
        return won;
    }

    boolean follow(Cell<?> other) {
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

    void onCancel(CheckedRunnable action) {
        Loop hookLoop = Loop.current();
        Hook earlier;
        do {
            earlier = hooks;
        } while (!HOOKS.compareAndSet(this, earlier, new Hook(hookLoop, action, earlier)));
        if (!isPending()) {
            if (wasCancelled()) {
                runHooks(new Ending());
            } else {
                forgetHooks();
            }
        }
    }

    @Override
    @Nullable
    Job passOn(Cell<?> settled, Loop here) {
        Job next = super.passOn(settled, here);
        if (!wasCancelled()) {
            forgetHooks();
        }
        return next;
    }

    @Override
    boolean stopsWhenUnwanted() {
        return following || hooks != null;
    }

    @Override
    void stop(Cancellation walk, Ending ending) {
        if (following) {
            super.stop(walk, ending);
        }
        walk.afterwards(() -> runHooks(ending));
    }

    private void forgetHooks() {
        if (hooks != null) {
            hooks = null;
        }
    }

    private void runHooks(Ending ending) {
        ArrayDeque<Hook> inOrder = new ArrayDeque<>(1);
        for (Hook hook = (Hook) HOOKS.getAndSet(this, null); hook != null; hook = hook.earlier) {
            inOrder.push(hook);
        }
        for (Hook hook : inOrder) {
            ending.hold();
            hook.loop.schedule(Job.of(() -> {
                try {
                    hook.action.run();
                } catch (Throwable error) {
                    hook.loop.report(error);
                }
                ending.release();
            }));
        }
    }
}
