package dev.thenable.loop.internal.wait;

import dev.thenable.loop.internal.context.Context;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.StackRoom;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One thing that a loop waits for, as an entry of its {@link Registry}. */
public abstract class Wait {
    /** What a wait means to its loop. Closing cuts the kinds short in this order. */
    public enum Kind {
        /** Code that is suspended, and unwinds when it is cut short. */
        BODY,
        /** Cleanup that will run when other work is over. That work has an entry of its own. */
        CLEANUP_AHEAD,
        /** One run of work that recurs. */
        RECURRING,
        /** Work on another thread that ends by itself. */
        WORK,
        /** Anything else that is in flight on another thread. */
        HOLD,
        TIMER,
        /** A timer that is no reason to keep the loop open. */
        DAEMON,
        CHANNEL,
        /** Cleanup that is under way. This and the kinds below are never cut short. */
        CLEANUP,
        /** Has been cut short, or waits for something that has. */
        ENDING,
        /** Only for the dump. */
        NOTE;

        /** Whether a graceful close waits for it. */
        boolean isPendingWork() {
            return this != CLEANUP_AHEAD && this != DAEMON && this != NOTE;
        }

        /** Whether the loop must go on running for it, even when it closes. */
        boolean needsLoopToEnd() {
            return this == BODY || this == CLEANUP_AHEAD || this == WORK || this == CLEANUP || this == ENDING;
        }

        boolean canBeCutShort() {
            return compareTo(CLEANUP) < 0;
        }
    }

    /** Null unless it is in the registry, under whose lock all three are written. */
    volatile @Nullable Kind kind;

    @Nullable
    Wait older;

    @Nullable
    Wait newer;

    /** On the loop only, once it is entered. */
    private Owner owner = Context.owner();

    protected Wait() {
        StackRoom.require(); // halfway through starting a wait is no place for an overflow
    }

    /** Any thread. Null unless it is in the registry. */
    public final @Nullable Kind kind() {
        return kind;
    }

    /** The owner of the code that started it. Closing lets the waits of cleanup run on. */
    public Owner owner() {
        return owner;
    }

    /** Cleanup needs this wait, although it is older. */
    public final void passTo(Owner cleanup) {
        owner = cleanup;
    }

    /** On the loop, before closing cancels anything: marks the work that must keep running for this wait. */
    protected void claimNeededWork(Set<Object> visited) {}

    /** On the loop, which is closing. A wait that takes time to end stays in the registry until it has. */
    protected abstract void cutShort();

    /** On the loop, which waits no longer. */
    protected void abandon() {
        cutShort();
    }

    /** Any thread, without stopping the loop. */
    protected void describe(Dump dump) {}
}
