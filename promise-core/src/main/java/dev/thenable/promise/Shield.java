package dev.thenable.promise;

import dev.thenable.loop.internal.Loop;
import org.jspecify.annotations.Nullable;

/** Follows its source, and lets no cancellation through to it (C2). */
final class Shield<T extends @Nullable Object> extends Follower<T> {
    private Shield(Loop loop) {
        super(loop);
    }

    static <T extends @Nullable Object> Promise<T> around(Cell<T> source) {
        Shield<T> shield = new Shield<>(Loop.current());
        shield.followAtOnce(source);
        return shield;
    }

    @Override
    boolean stopsWhenUnwanted() {
        return false;
    }

    @Override
    void stop(Cancellation walk, Ending ending) {
        Cell<?> shielded = source;
        if (shielded != null && shielded.remove(this)) {
            source = null;
        }
    }
}
