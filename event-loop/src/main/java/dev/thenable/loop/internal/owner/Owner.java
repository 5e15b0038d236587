package dev.thenable.loop.internal.owner;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers two questions about running work (C4): is it cleanup, and has it ended? Any thread.
 *
 * <p>Work begins with the owner of the code that started it, which is {@link #ORDINARY} outside cleanup. A cleanup has
 * an owner of its own, and so has a promise from the moment that it is cancelled. An owner has ended when each of its
 * holds is released and each owner that it waits for has ended. Owners never wait in a circle.
 */
public final class Owner {
    /** Of all work that is neither cleanup nor cancelled. Nobody waits for it, and closing cancels it. */
    public static final Owner ORDINARY = new Owner(false, null, null);

    private static final int MIN_PURGE_SIZE = 16;

    static {
        ORDINARY.release();
    }

    private final boolean cleanup;
    private final @Nullable Runnable onEnd;

    /** The cleanup that started this one, and takes over what it leaves running. Any thread may skip ended ones. */
    private @Nullable Owner outer;

    /** Holds and waits. Starts with one hold, which is its maker's. Written under this lock, like the fields below. */
    private volatile int unfinished = 1;

    private List<Owner> awaited = List.of();
    private List<Owner> waiters = List.of();
    private int purgeSize = MIN_PURGE_SIZE;

    /** Cleanup that started this work may await its promise. That holds nothing up here, but counts in a circle. */
    private @Nullable Owner mayBeAwaitedBy;

    private Owner(boolean cleanup, @Nullable Owner outer, @Nullable Runnable onEnd) {
        this.cleanup = cleanup;
        this.outer = outer;
        this.onEnd = onEnd;
    }

    /** For work that has been told to stop. */
    public static Owner ofStoppedWork() {
        return new Owner(false, null, null);
    }

    /** For work that has ended when all its parts have. */
    public static Owner ofGroup(Owner starter) {
        return new Owner(false, starter.effective(), null);
    }

    /** For cleanup, and all that it starts while it is under way. */
    public static Owner ofCleanup(Owner starter) {
        return new Owner(true, starter.effective(), null);
    }

    public boolean isCleanup() {
        return effective().cleanup;
    }

    public boolean hasEnded() {
        return unfinished == 0;
    }

    /**
     * Who answers for this owner's work now. What outlasts a cleanup is ordinary again, or a job that sets its next
     * timer in {@code andFinally} could never be closed.
     */
    public Owner effective() {
        Owner found = this;
        while (found != null && found.hasEnded()) {
            found = found.outer;
        }
        if (found != this && outer != null) {
            outer = found;
        }
        return found == null ? ORDINARY : found;
    }

    public synchronized void hold() {
        unfinished = unfinished + 1;
    }

    /** Without recursion, since owners are chained as deep as promises are (L4). */
    public void release() {
        List<Owner> told = countDown();
        if (!told.isEmpty()) {
            ArrayDeque<Owner> toRelease = new ArrayDeque<>(told);
            for (Owner next; (next = toRelease.poll()) != null; ) {
                toRelease.addAll(next.countDown());
            }
        }
    }

    /**
     * Keeps this owner from ending before the other has, unless the other already waits for this one. The wait is
     * entered first and checked second, so of two threads that close a circle at once, at least one sees it.
     *
     * @return false if the wait would have closed a circle
     */
    public boolean waitFor(Owner other) {
        return waitUnlessItLeadsTo(this, other);
    }

    private boolean waitUnlessItLeadsTo(@Nullable Owner goal, Owner other) {
        if (other.hasEnded()) {
            return true;
        }
        hold();
        addAwaited(other);
        if (!other.addWaiter(this)) {
            release();
        } else if (goal != null && WaitSearch.leads(other, goal) && other.removeWaiter(this)) {
            removeAwaited(other);
            release();
            return false;
        }
        return true;
    }

    /** A part of this owner's work that is there to wait for stopped work. The caller says which, and releases it. */
    public Owner newWait() {
        Owner starter = outer == null ? ORDINARY : outer.effective();
        if (starter != ORDINARY && noteMayBeAwaitedBy(starter)) {
            starter.addAwaited(this);
        }
        Owner wait = ofStoppedWork();
        waitFor(wait);
        return wait;
    }

    /**
     * A {@link #newWait} for work that {@link #waitFor} has accepted for this owner. That search is not made again, so
     * a chain costs only its length. A circle that it could not see goes through the cleanup that may await this work.
     */
    public Owner newWaitForAccepted(Owner accepted) {
        Owner wait = newWait();
        wait.waitUnlessItLeadsTo(possibleAwaiter(), accepted);
        return wait;
    }

    private synchronized @Nullable Owner possibleAwaiter() {
        return mayBeAwaitedBy;
    }

    private synchronized boolean noteMayBeAwaitedBy(Owner starter) {
        boolean news = mayBeAwaitedBy != starter;
        mayBeAwaitedBy = starter;
        return news;
    }

    /** The action runs on whichever thread ends last, so it must only schedule or count. */
    public void whenEnded(Runnable action) {
        Owner listener = new Owner(false, null, action);
        if (!addWaiter(listener)) {
            action.run();
        }
    }

    /** Returns the waiters, if this owner has now ended. */
    private List<Owner> countDown() {
        List<Owner> told;
        synchronized (this) {
            unfinished = unfinished - 1;
            if (unfinished > 0) {
                return List.of();
            }
            told = waiters;
            awaited = waiters = List.of();
            mayBeAwaitedBy = null;
        }
        if (onEnd != null) {
            onEnd.run();
        }
        return told;
    }

    private synchronized void addAwaited(Owner other) {
        if (awaited.size() >= purgeSize) {
            awaited.removeIf(Owner::hasEnded); // a server's scope outlives any number of children
            purgeSize = Math.max(MIN_PURGE_SIZE, awaited.size() * 2);
        }
        awaited = plus(awaited, other);
    }

    private synchronized void removeAwaited(Owner other) {
        removeLast(awaited, other);
    }

    private synchronized boolean addWaiter(Owner waiter) {
        if (hasEnded()) {
            return false;
        }
        waiters = plus(waiters, waiter);
        return true;
    }

    private synchronized boolean removeWaiter(Owner waiter) {
        return removeLast(waiters, waiter);
    }

    synchronized int count(WaitSearch.Direction direction) {
        return (direction == WaitSearch.Direction.AWAITED ? awaited : waiters).size();
    }

    synchronized List<Owner> neighbours(WaitSearch.Direction direction) {
        if (direction == WaitSearch.Direction.AWAITED) {
            return List.copyOf(awaited);
        }
        return mayBeAwaitedBy == null ? List.copyOf(waiters) : plus(new ArrayList<>(waiters), mayBeAwaitedBy);
    }

    private static List<Owner> plus(List<Owner> owners, Owner another) {
        List<Owner> growable = owners.isEmpty() ? new ArrayList<>(2) : owners;
        growable.add(another);
        return growable;
    }

    private static boolean removeLast(List<Owner> owners, Owner owner) {
        int index = owners.lastIndexOf(owner);
        if (index >= 0) {
            owners.remove(index);
        }
        return index >= 0;
    }
}
