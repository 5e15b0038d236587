package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.promise.Promise;
import org.jspecify.annotations.Nullable;

/** Follows its source, shows in its loop's dump meanwhile, and marks the failures that pass it (D2). */
public final class Named<T extends @Nullable Object> extends Follower<T> {
    /** Until this is set, no timeout searches. */
    private static volatile boolean any;

    private final String name;
    /** Null if it never was pending. */
    private @Nullable NameNote note;

    private Named(Loop loop, String name) {
        super(loop);
        this.name = name;
    }

    /** Off any loop it joins its source's, which is where a dump would be taken. */
    public static <T extends @Nullable Object> Promise<T> of(Cell<T> source, String name) {
        if (!any) {
            any = true;
        }
        Loop loop = Loop.here() == null && source.loop != null ? source.home() : Loop.current();
        Named<T> named = new Named<>(loop, name);
        if (source.isPending()) {
            named.note = NameNote.enter(named);
        }
        named.followAtOnce(source);
        return named;
    }

    /** The nearest name among what a pending promise waits on, or else among what waits on it alone. */
    public static @Nullable String nearest(Cell<?> promise) {
        if (!any) {
            return null;
        }
        for (Cell<?> each : Upstream.of(promise)) {
            if (each instanceof Named<?> named) {
                return named.name;
            }
        }
        Cell<?> downstream = promise;
        for (int i = 0; downstream != null && i < Upstream.MAX_SEARCHED; i++) {
            if (downstream instanceof Named<?> named) {
                return named.name;
            }
            Reaction consumer = downstream.loneConsumer();
            downstream = consumer == null ? null : consumer.promiseToSettle();
        }
        return null;
    }

    public String name() {
        return name;
    }

    private void leaveDump() {
        if (note != null) {
            note.leave();
        }
    }

    @Override
    protected @Nullable Job passOn(Cell<?> settled, Loop here) {
        leaveDump();
        Object outcome = settled.outcome();
        return settleLastFrom(
                settled,
                outcome instanceof Failure failure ? failure.passedOn().named(name) : Outcomes.passedOn(outcome),
                here);
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        leaveDump();
        super.stop(walk, stopped);
    }
}
