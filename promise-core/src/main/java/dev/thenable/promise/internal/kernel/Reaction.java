package dev.thenable.promise.internal.kernel;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.core.Job;
import dev.thenable.loop.internal.core.Loop;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A consumer of one promise, and the job that its loop runs when that promise has settled.
 *
 * <p>Once attached, a reaction is either removed or run, never both. Whoever does that owns its fields again.
 */
public abstract class Reaction extends Job {
    /** Where it runs. Null for a thread that blocks, and for a promise that was born fulfilled. */
    public @Nullable Loop loop;

    /** What it is attached to. A canceller may read this racily, because a stale promise won't let it be removed. */
    public @Nullable Cell<?> source;

    /** Its place among the source's {@link Consumers}, under their lock. */
    int slot;

    protected Reaction(@Nullable Loop loop) {
        this.loop = loop;
    }

    public final Loop loop() {
        return present(loop);
    }

    /** False for a mere observer, which does not keep its source from being cancelled (A4). */
    protected boolean wantsSource() {
        return true;
    }

    /** The promise next in the chain, if this reaction is that or stands for it. Any thread. */
    @Nullable
    Cell<?> promiseToSettle() {
        return null;
    }

    /** Who wants a value that the source's work returns after this reaction has withdrawn. */
    protected @Nullable LateValue lateValue() {
        return null;
    }

    /** False for one that has an entry among its loop's waits, and so need not be counted there. */
    protected boolean isCounted() {
        return true;
    }

    /** False for one whose {@link #dispatch} does its work on the thread that settles. */
    protected boolean runsOnLoop() {
        return loop != null;
    }

    /** True for one that runs on no loop, and must still not overtake those of its kind that came earlier (T4). */
    protected boolean keepsOrderOffLoop() {
        return false;
    }

    /** Called by whoever settles the source, on any thread. */
    public void dispatch() {
        loop().schedule(this);
    }

    /** Whether this is the kind of outcome that {@link #absorb} takes. Any thread. */
    protected boolean absorbs(Object outcome) {
        return false;
    }

    /** Called in place of {@link #dispatch}, for a lone reaction that may be able to do without its tick. */
    protected void absorb(Object outcome) {
        throw new AssertionError();
    }

    /** Any thread. */
    public final void withSource(Consumer<Cell<?>> action) {
        Cell<?> attachedTo = source;
        if (attachedTo != null) {
            action.accept(attachedTo);
        }
    }

    /**
     * For a reaction that is queued and no longer wanted: gives a value in transit back now, so that no later item
     * overtakes it. Off its loop this does nothing, and leaves that to the job.
     */
    public final void giveValueBack() {
        Cell<?> settled = loop != null && loop.inLoop() ? source : null;
        if (settled != null && settled.peek() instanceof Parcel parcel) {
            source = Cell.DONE;
            parcel.unclaim();
        }
    }

    /** While running: the settled source, which this reaction then lets go of. */
    public final Cell<?> takeSource() {
        Cell<?> settled = present(source);
        source = null;
        return settled;
    }
}
