package dev.thenable.promise.internal.operator;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.promise.Promise;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Follower;
import org.jspecify.annotations.Nullable;

/** Follows its source, and lets no cancellation through to it (C2). */
public final class Shield<T extends @Nullable Object> extends Follower<T> {
    private Shield(Loop loop) {
        super(loop);
    }

    public static <T extends @Nullable Object> Promise<T> around(Cell<T> source) {
        Shield<T> shield = new Shield<>(Loop.current());
        shield.followAtOnce(source);
        return shield;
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
        }
    }
}
