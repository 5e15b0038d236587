package dev.thenable.promise.internal.operator;

import dev.thenable.loop.internal.context.ThreadState;
import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Mirror;
import dev.thenable.promise.internal.kernel.Outcomes;
import org.jspecify.annotations.Nullable;

/** Follows its source, and lets no cancellation through to it (C2). It is for sharing, so it receives a value in transit. */
public final class Shield<T extends @Nullable Object> extends Mirror<T> {
    private Shield(Loop loop) {
        super(loop);
    }

    public static <T extends @Nullable Object> Promise<T> around(Cell<T> source) {
        Shield<T> shield = new Shield<>(source.loopForSteps(ThreadState.current()));
        source.countShields(1);
        shield.followAtOnce(source);
        shield.consumerLeft();
        return shield;
    }

    @Override
    protected boolean detaches(boolean shielded) {
        return !shielded;
    }

    @Override
    protected @Nullable Job passOn(Cell<?> settled, Loop here) {
        return settleLastFrom(settled, Outcomes.copy(settled.outcome()), here);
    }

    @Override
    protected boolean stopsWhenUnwanted() {
        return false;
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        Cell<?> shielded = source;
        if (shielded != null && shielded.remove(this)) {
            source = null;
            shielded.countShields(-1);
        }
    }
}
