package dev.thenable.loop.internal.owner;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Answers two questions about running work: has it ended, and is it cleanup? Any thread.
 *
 * <p>A promise gets an owner when it is cancelled, and so does a cleanup when it begins. The owner is a count: of the
 * code that is still running for it, and of the other owners that it waits for. At zero it has ended. A cancelled
 * {@code await}, a {@code finally} and a release all wait for that (C4).
 */
public final class Owner {
    /** Of all work that is neither cleanup nor cancelled. Nobody waits for it, and closing cancels it. */
    public static final Owner ORDINARY = new Owner(false, null);

    static {
        ORDINARY.release();
    }

    /** When the awaited owner has ended, the action runs and the waiter is released. */
    private record Wait(@Nullable Owner waiter, Runnable action) {}

    private final boolean cleanup;

    /** The owner of the code that started this work. Any thread may skip ended ones. */
    private @Nullable Owner starter;

    /** Starts at one, which its maker releases. Written under this lock, like the list. */
    private volatile int unfinished = 1;

    private List<Wait> waitsForThis = List.of();

    /** Until this owner, or work that it has started, waits for another, it can be in no circle. */
    private volatile boolean hasWaited;

    private Owner(boolean cleanup, @Nullable Owner starter) {
        this.cleanup = cleanup;
        this.starter = starter;
    }

    /** For work that has been told to stop. */
    public static Owner ofStoppedWork() {
        return new Owner(false, null);
    }

    /** For work that has ended when all its parts have. */
    public static Owner ofGroup(Owner starter) {
        return new Owner(false, starter.effective());
    }

    /** For cleanup, and all that it starts while it is under way. */
    public static Owner ofCleanup(Owner starter) {
        return new Owner(true, starter.effective());
    }

    public boolean isCleanup() {
        return effective().cleanup;
    }

    public boolean hasEnded() {
        return unfinished == 0;
    }

    /**
     * Who owns this one's work now. What outlasts a cleanup is ordinary again, or a job that sets its next
     * timer in {@code andFinally} could never be closed.
     */
    public Owner effective() {
        return hasEnded() ? starter() : this;
    }

    /** The nearest owner further out that has not ended, or else {@link #ORDINARY}. */
    public Owner starter() {
        Owner known = starter;
        Owner found = known;
        while (found != null && found.hasEnded()) {
            found = found.starter;
        }
        if (found != known) {
            starter = found;
        }
        return found == null ? ORDINARY : found;
    }

    /** Keeps this owner from ending until it is released again. False if it has ended already. */
    public synchronized boolean hold() {
        if (hasEnded()) {
            return false;
        }
        unfinished = unfinished + 1;
        return true;
    }

    /** Without recursion, since owners are chained as deep as promises are. */
    public void release() {
        List<Wait> over = countDown();
        if (over.isEmpty()) {
            return;
        }
        ArrayDeque<Wait> toEnd = new ArrayDeque<>(over);
        for (Wait wait; (wait = toEnd.poll()) != null; ) {
            wait.action.run();
            if (wait.waiter != null) {
                toEnd.addAll(wait.waiter.countDown());
            }
        }
    }

    /** The action runs on whichever thread ends the work, so it must only schedule or count. */
    public void whenEnded(Runnable action) {
        if (!add(new Wait(null, action))) {
            action.run();
        }
    }

    /** Like {@link #after}, with nothing more to do then. */
    public void waitFor(@Nullable Owner other) {
        after(other, () -> {});
    }

    /**
     * Keeps this owner from ending before the other has, and then runs the action as {@link #whenEnded} does. If the
     * other is waiting for this one, neither would ever end, so this one goes first.
     *
     * @param other null if there is no work to wait for
     */
    public void after(@Nullable Owner other, Runnable action) {
        if (other == null || other.hasEnded()) {
            action.run();
            return;
        }
        for (Owner each = this; each != ORDINARY && !each.hasWaited; each = each.starter()) {
            each.hasWaited = true;
        }
        Wait wait = new Wait(hold() ? this : null, action);
        // Entered first and checked second, so of two threads that close a circle at once, at least one sees it.
        if (!other.add(wait) || (other.hasWaited && isAwaitedBy(other) && other.remove(wait))) {
            action.run();
            if (wait.waiter != null) {
                release();
            }
        }
    }

    /** Looks through all who wait for this owner. A starter counts, since it may be awaiting the work's promise. */
    private boolean isAwaitedBy(Owner other) {
        Set<Owner> seen = new HashSet<>();
        ArrayDeque<Owner> unvisited = new ArrayDeque<>(List.of(this));
        for (Owner next; (next = unvisited.poll()) != null; ) {
            if (next == other) {
                return true;
            }
            if (next != ORDINARY && seen.add(next)) {
                next.addWaitersTo(unvisited);
                unvisited.add(next.starter());
            }
        }
        return false;
    }

    private synchronized void addWaitersTo(ArrayDeque<Owner> owners) {
        for (Wait wait : waitsForThis) {
            if (wait.waiter != null) {
                owners.add(wait.waiter);
            }
        }
    }

    /** Returns the waits that are over, if this owner has now ended. */
    private synchronized List<Wait> countDown() {
        unfinished = unfinished - 1;
        if (unfinished > 0) {
            return List.of();
        }
        var unused = starter(); // or cleanups that each start the next would all stay alive
        List<Wait> over = waitsForThis;
        waitsForThis = List.of();
        return over;
    }

    private synchronized boolean add(Wait wait) {
        if (hasEnded()) {
            return false;
        }
        if (waitsForThis.isEmpty()) {
            waitsForThis = new ArrayList<>(2);
        }
        return waitsForThis.add(wait);
    }

    private synchronized boolean remove(Wait wait) {
        int index = waitsForThis.lastIndexOf(wait);
        if (index >= 0) {
            waitsForThis.remove(index);
        }
        return index >= 0;
    }
}
