package dev.thenable.loop.internal.wait;

import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.queue.Mailbox;
import dev.thenable.loop.internal.support.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All that one loop waits for (L1). Closing, dumps, statistics and the test kit ask here. Any thread.
 *
 * <p>Most waits are entries. A handler that waits for something outside the loop is only counted, so that one whose
 * callback was dropped can still be collected.
 */
@SuppressWarnings("EnumOrdinal") // arrays, since every loop has these and an idle one must stay small
public final class Registry {
    private static final Wait.Kind[] KINDS = Wait.Kind.values();

    /** What a counted handler waits on. */
    public enum Outside {
        CALLBACK("a callback or a queue", "callbacks or queues"),
        FUTURE("a foreign future", "foreign futures"),
        LOOP("another loop", "other loops");

        private final String one;
        private final String many;

        Outside(String one, String many) {
            this.one = one;
            this.many = many;
        }
    }

    private static final Outside[] OUTSIDE = Outside.values();

    private final Mailbox loop;
    private final Runnable onEnd;

    // A list for each kind. Guarded by this.
    private final @Nullable Wait[] newest = new Wait[KINDS.length];
    private final int[] sizes = new int[KINDS.length];
    private long begunElsewhere;

    // Each count is the sum of two, so that the loop's own changes cost no atomic step.
    private final int[] countedOnLoop = new int[OUTSIDE.length];
    private final AtomicIntegerArray countedElsewhere = new AtomicIntegerArray(OUTSIDE.length);

    /** @param onEnd told when another thread has ended a wait */
    public Registry(Mailbox loop, Runnable onEnd) {
        this.loop = loop;
        this.onEnd = onEnd;
    }

    /** Enters the wait, or changes its kind. */
    public synchronized void add(Wait wait, Wait.Kind kind) {
        unlink(wait);
        Wait older = newest[kind.ordinal()];
        if (older != null) {
            older.newer = wait;
        }
        wait.older = older;
        wait.kind = kind;
        newest[kind.ordinal()] = wait;
        sizes[kind.ordinal()]++;
        if (kind == Wait.Kind.WORK || kind == Wait.Kind.HOLD) {
            begunElsewhere++;
        }
    }

    /**
     * Send the wait's outcome first, so that the loop never sees neither.
     *
     * @return false if it had left already
     */
    public boolean remove(Wait wait) {
        boolean removed;
        synchronized (this) {
            removed = unlink(wait);
        }
        if (removed && !loop.inLoop()) {
            onEnd.run();
        }
        return removed;
    }

    private boolean unlink(Wait wait) {
        Wait.Kind kind = wait.kind;
        if (kind == null) {
            return false;
        }
        Wait older = wait.older;
        Wait newer = wait.newer;
        if (older != null) {
            older.newer = newer;
        }
        if (newer != null) {
            newer.older = older;
        } else {
            newest[kind.ordinal()] = older;
        }
        wait.older = wait.newer = null;
        wait.kind = null;
        sizes[kind.ordinal()]--;
        return true;
    }

    /** Like {@link #add} and {@link #remove}, for a wait that is only counted. */
    public void count(Outside source, int change) {
        if (loop.inLoop()) {
            countedOnLoop[source.ordinal()] += change;
        } else {
            countedElsewhere.addAndGet(source.ordinal(), change);
            onEnd.run();
        }
    }

    private int count(Outside source) {
        return countedOnLoop[source.ordinal()] + countedElsewhere.get(source.ordinal());
    }

    public synchronized int size(Wait.Kind kind) {
        return sizes[kind.ordinal()];
    }

    /** How much is in flight on other threads. Virtual time stands still for it. */
    public synchronized int holds() {
        return size(Wait.Kind.WORK) + size(Wait.Kind.HOLD);
    }

    /** How much of that there has been so far. */
    public synchronized long holdsBegun() {
        return begunElsewhere;
    }

    /** By kind, and then oldest first. */
    public synchronized List<Wait> snapshot(Predicate<Wait.Kind> wanted) {
        List<Wait> waits = new ArrayList<>();
        for (int i = KINDS.length - 1; i >= 0; i--) {
            for (Wait wait = wanted.test(KINDS[i]) ? newest[i] : null; wait != null; wait = wait.older) {
                waits.add(wait);
            }
        }
        Collections.reverse(waits);
        return waits;
    }

    private synchronized boolean any(Predicate<Wait.Kind> wanted) {
        return Arrays.stream(KINDS).anyMatch(kind -> size(kind) > 0 && wanted.test(kind));
    }

    /** On the loop. Whether there is anything that a graceful close waits for. */
    public boolean anyPendingWork() {
        return Arrays.stream(OUTSIDE).anyMatch(source -> count(source) != 0) || any(Wait.Kind::isPendingWork);
    }

    public boolean anyNeedsLoopToEnd() {
        return any(Wait.Kind::needsLoopToEnd);
    }

    /** On the loop. A cleanup, perhaps of another loop, that needs one of the waits to keep running. */
    public @Nullable Owner anySparingCleanup() {
        return snapshot(kind -> kind.canBeCutShort() && kind.isPendingWork()).stream()
                .map(wait -> wait.owner().effective())
                .filter(Owner::isCleanup)
                .findAny()
                .orElse(null);
    }

    /**
     * On the loop. Cuts the chosen waits short, but those of cleanup, with no microtask in between. A promise does not
     * show which channel it waits on, so no channel wait is cancelled during cleanup.
     *
     * @param guard runs each step, and reports what it throws
     * @return whether there were any
     */
    public boolean cutShort(Predicate<Wait> chosen, Consumer<Runnable> guard) {
        List<Wait> cleanups = snapshot(kind -> kind == Wait.Kind.CLEANUP);
        List<Wait> waits = snapshot(kind -> kind.canBeCutShort() && (kind != Wait.Kind.CHANNEL || cleanups.isEmpty()));
        Set<Object> visited = new HashSet<>();
        cleanups.forEach(cleanup -> cleanup.claimNeededWork(visited));
        waits.forEach(wait -> wait.claimNeededWork(visited));
        waits.removeIf(wait -> wait.owner().isCleanup() || !chosen.test(wait));
        for (Wait wait : waits) {
            if (wait.kind != null) {
                guard.accept(wait::cutShort);
                markAsEnding(wait);
            }
        }
        return !waits.isEmpty();
    }

    private synchronized void markAsEnding(Wait wait) {
        Wait.Kind kind = wait.kind;
        if (kind != null && kind.canBeCutShort()) {
            add(wait, Wait.Kind.ENDING);
        }
    }

    /** On the loop, as its last act. Code that is abandoned may still start waits, which go too. */
    public void abandonAll(Consumer<Runnable> guard) {
        for (int pass = 0; pass < 2; pass++) {
            for (Wait wait : snapshot(kind -> kind != Wait.Kind.NOTE)) {
                if (wait.kind != null) {
                    guard.accept(wait::abandon);
                    remove(wait);
                }
            }
        }
    }

    /**
     * Off the loop: blocks while the waits keep ending. It polls, so that ending a wait costs nothing for its sake.
     *
     * @param patienceNanos for how long none of them may end
     * @return those that are left
     */
    public static List<Wait> awaitEnd(List<Wait> waits, long patienceNanos, long limitNanos) {
        List<Wait> left = new ArrayList<>(waits);
        long limit = Clock.REAL.after(limitNanos);
        long stuckAt = Clock.REAL.after(patienceNanos);
        long pause = 100_000;
        while (!left.isEmpty()
                && Clock.REAL.until(Math.min(stuckAt, limit)) > 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(pause);
            pause = Math.min(pause * 2, 10_000_000);
            if (left.removeIf(wait -> wait.kind == null)) {
                stuckAt = Clock.REAL.after(patienceNanos);
            }
        }
        return left;
    }

    /** It asks nothing of the loop, so it works on one that is stuck. */
    public String describe() {
        Dump dump = new Dump();
        snapshot(kind -> true).forEach(wait -> wait.describe(dump));
        List<String> lines = dump.lines();
        for (Outside source : OUTSIDE) {
            int count = count(source);
            if (count > 0) {
                lines.add(count == 1 ? "1 chain waits on " + source.one : count + " chains wait on " + source.many);
            }
        }
        return lines.stream().map(line -> line.replaceAll("\\R", " ") + "\n").collect(Collectors.joining());
    }
}
