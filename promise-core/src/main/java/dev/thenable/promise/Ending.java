package dev.thenable.promise;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts what a cancellation has stopped and has not yet returned (C4). Any thread. */
final class Ending {
    /** Guarded by this, like the list. Starts at one, which belongs to whoever made this object. */
    private int unfinished = 1;

    private final List<Ending> dependents = new ArrayList<>(0);
    private final @Nullable Runnable onEnd;

    Ending() {
        this.onEnd = null;
    }

    private Ending(Runnable onEnd) {
        this.onEnd = onEnd;
    }

    /** If it has ended already, only those who ask from now on wait for the new count. */
    synchronized void hold() {
        unfinished++;
    }

    synchronized boolean hasEnded() {
        return unfinished == 0;
    }

    /** Keeps this one from ending before the other has. */
    void waitFor(Ending other) {
        hold();
        if (!other.addDependent(this)) {
            release();
        }
    }

    /** The action runs on whichever thread ends last, so it must only schedule or count. */
    void whenEnded(Runnable action) {
        Ending listener = new Ending(action);
        listener.waitFor(this);
        listener.release();
    }

    /** Without recursion, since endings are chained as deep as promises are (L4). */
    void release() {
        ArrayDeque<Ending> released = new ArrayDeque<>(1);
        for (Ending next = this; next != null; next = released.poll()) {
            if (next.countDown(released) && next.onEnd != null) {
                next.onEnd.run();
            }
        }
    }

    private synchronized boolean addDependent(Ending dependent) {
        return unfinished > 0 && dependents.add(dependent);
    }

    private synchronized boolean countDown(ArrayDeque<Ending> released) {
        if (--unfinished > 0) {
            return false;
        }
        released.addAll(dependents);
        dependents.clear();
        return true;
    }
}
