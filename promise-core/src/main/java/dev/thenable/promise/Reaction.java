package dev.thenable.promise;

import static dev.thenable.loop.internal.Fields.present;

import dev.thenable.loop.internal.Job;
import dev.thenable.loop.internal.Loop;
import org.jspecify.annotations.Nullable;

/**
 * A consumer of one promise, and the job that its loop runs when that promise has settled.
 *
 * <p>Once attached, a reaction is either removed or run, never both. Whoever does that owns its fields again.
 */
abstract class Reaction extends Job {
    /** Where it runs. Null for a {@link Waiter}, and for a promise that was born fulfilled. */
    @Nullable
    Loop loop;

    /** What it is attached to. A canceller may read this racily, because a stale promise won't let it be removed. */
    @Nullable
    Cell<?> source;

    /** Its place among the source's {@link Consumers}, under their lock. */
    int slot;

    Reaction(@Nullable Loop loop) {
        this.loop = loop;
    }

    final Loop loop() {
        return present(loop);
    }

    /** False for one that only looks on, and so does not keep its source from being cancelled (A4). */
    boolean wantsSource() {
        return true;
    }

    /** The promise that it waits on behalf of, if any. */
    @Nullable
    Cell<?> serves() {
        return null;
    }

    /** Whether it is cleanup that waits, so that what it waits for must not be cancelled (C4). */
    boolean isCleanup() {
        return false;
    }

    /** Called by whoever settles the source, on any thread. */
    void dispatch() {
        loop().schedule(this);
    }

    /** Whether this is the kind of outcome that {@link #absorb} takes. Any thread. */
    boolean absorbs(Object outcome) {
        return false;
    }

    /** Called in place of {@link #dispatch}, for a lone reaction that may be able to do without its tick. */
    void absorb(Object outcome) {
        throw new AssertionError();
    }

    /** While running: the settled source, which this reaction then lets go of. */
    final Cell<?> takeSource() {
        Cell<?> settled = present(source);
        source = null;
        return settled;
    }
}
