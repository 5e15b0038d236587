package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import org.jspecify.annotations.Nullable;

/** A promise that waits on one other at a time, and may end by taking that one's outcome as its own. */
public abstract class Follower<T extends @Nullable Object> extends Cell<T> {
    /** The subclass reacts to the source. */
    private static final byte OWN = 0;
    /** The source's outcome is passed on. */
    private static final byte FOLLOWING = 1;
    /** Queued in the place of JavaScript's adoption tick; passes the outcome on one tick later. */
    private static final byte ADOPTING = 2;
    /** Queued too early. Its {@link Adoption} passes the outcome on. */
    private static final byte SUPERSEDED = 3;

    /** Up to here, nested {@code then}s are left as they are: a {@link Recursion} costs more than a few of them do. */
    private static final byte MAX_PLAIN_NESTING = 8;

    /** A byte keeps a step within 40 bytes. Written before attaching, or on the loop. */
    private byte phase;

    /** How many promises are following each other up to this one, or 0 before it follows. Only a hint. */
    private byte nesting;

    protected Follower(Loop loop) {
        super(loop);
    }

    protected Follower(Loop loop, boolean settledFromOutside) {
        super(loop, settledFromOutside);
    }

    /** The source that this promise attached itself to has settled. */
    protected @Nullable Job react(Cell<?> settled, Loop here) {
        return passOn(settled, here);
    }

    @Override
    public final @Nullable Job run(Loop here) {
        if (phase == OWN) {
            return react(takeSource(), here);
        }
        if (phase == ADOPTING) {
            phase = FOLLOWING;
            return this;
        }
        return phase == FOLLOWING ? passOn(takeSource(), here) : null;
    }

    @Override
    public final @Nullable Job runOrphaned(Loop shared) {
        if (phase == OWN) {
            Cancellation.cancelForClosedLoop(this);
        }
        return run(shared);
    }

    protected @Nullable Job passOn(Cell<?> settled, Loop here) {
        return settleLastFrom(settled, Outcomes.passedOn(settled.outcome()), here);
    }

    /** Follows with no adoption tick. Any thread. */
    protected final void followAtOnce(Cell<?> other) {
        phase = FOLLOWING;
        other.attach(this);
    }

    /** Follows, as the last act of a job. If nothing else is queued, nobody could see the ticks, so they are skipped. */
    protected final @Nullable Job followLast(Cell<?> other, Loop here) {
        if (!here.hasNoMicrotasks()) {
            return adopt(other);
        }
        if (other.peekDelivered() != null) {
            other.claim();
            return passOn(other, here);
        }
        followAtOnce(other);
        flatten(other);
        return null;
    }

    /** On the loop, once this promise has nothing left to do but to pass the other's outcome on (L4). */
    private void flatten(Cell<?> other) {
        Reaction consumer = loneConsumer();
        if (consumer instanceof Recursion.Head head && head.loop == loop) {
            head.takeOut(this, other);
        } else if (consumer instanceof Follower<?> outer && outer.nesting >= MAX_PLAIN_NESTING) {
            nesting = MAX_PLAIN_NESTING;
            Recursion.begin(this, other);
        } else {
            nesting = (byte) (consumer instanceof Follower<?> outer ? outer.nesting + 1 : 1);
        }
    }

    /**
     * Follows in JavaScript's order, where attaching takes a tick (O2). On the loop. This promise attaches now, as it
     * counts as a consumer from now (C2), and the tick corrects its place.
     *
     * @return the tick, for the caller to queue
     */
    protected final Job adopt(Cell<?> other) {
        boolean pending = other.enlist(this);
        phase = pending ? FOLLOWING : ADOPTING;
        return pending ? new Adoption(other) : this;
    }

    /** Turns what user code returned into a promise to follow. */
    protected final Cell<?> toFollow(@Nullable Object returned) {

        if (returned == this) {
            throw new IllegalStateException("A promise was told to follow itself, and would wait for ever."
                    + " Follow the promise that produces the value.");
        }
        return returned(returned);
    }

    static Cell<?> returned(@Nullable Object promise) {
        if (promise == null) {
            throw new NullPointerException("A function that must return a promise returned null."
                    + " Return Promise.resolve(...), or use map or catchError for a plain value.");
        }
        return (Cell<?>) promise;
    }

    @Override
    protected boolean passesValueOn() {
        return phase != OWN;
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        if (walk.withdraw(this, stopped)) {
            withdrawn();
        } else {
            // Its job is queued or running, and may yet attach it to another promise.
            walk.continueOn(loop(), stopped, later -> {
                if (later.withdraw(this, stopped)) {
                    withdrawn();
                }
            });
        }
    }

    /** It has been cancelled, and {@link #react} will not be called. */
    protected void withdrawn() {}

    private final class Adoption extends Job {
        private final Cell<?> other;

        Adoption(Cell<?> other) {
            this.other = other;
        }

        @Override
        public @Nullable Job run(Loop here) {
            if (phase == SUPERSEDED) {
                return passOn(takeSource(), here);
            }
            other.moveLast(Follower.this);
            if (other.peekDelivered() == null || !isPending()) {
                flatten(other);
                return null;
            }
            phase = SUPERSEDED;
            return this;
        }
    }
}
