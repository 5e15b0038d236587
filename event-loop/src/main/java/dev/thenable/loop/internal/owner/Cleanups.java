package dev.thenable.loop.internal.owner;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The cleanup that a loop has under way, and which its closing must let finish (L1). */
public final class Cleanups {
    /** Cleanup that has begun, and waits for a promise. */
    public interface Running {
        /**
         * Becomes the owner of the older work that it waits for.
         *
         * @param visited shared between all cleanups, so that nothing is looked at twice
         */
        void adoptAwaitedWork(Set<Object> visited);
    }

    /** The acquisition of a cancelled {@code using}, which cleanup further out waits for. */
    public interface Acquiring {
        /** The loop has closed. If the resource still arrives, the shared loop releases it (L2). */
        void stopHoldingUp(boolean overdue);
    }

    private final WorkCounter unfinished;

    // On the loop only. Each set is made for its first member, since an idle hosted loop must be small.
    private Set<Acquiring> acquiring = Set.of();
    private Set<Running> running = Set.of();

    public Cleanups(Runnable onAllEnded) {
        unfinished = new WorkCounter(onAllEnded);
    }

    /** Any thread. Makes closing wait for cleanup, which may have yet to begin. */
    public void waitFor(Owner cleanup) {
        unfinished.countUntilEnded(cleanup);
    }

    public void add(Running cleanup) {
        running = with(running, cleanup);
    }

    public void remove(Running cleanup) {
        if (anyRunning()) {
            running.remove(cleanup);
        }
    }

    public void addAcquiring(Acquiring acquisition) {
        acquiring = with(acquiring, acquisition);
    }

    public void removeAcquiring(Acquiring acquisition) {
        if (anyAcquiring()) {
            acquiring.remove(acquisition);
        }
    }

    public boolean anyAcquiring() {
        return !acquiring.isEmpty();
    }

    private static <T> Set<T> with(Set<T> set, T member) {
        Set<T> growable = set instanceof LinkedHashSet ? set : new LinkedHashSet<>();
        growable.add(member);
        return growable;
    }

    public void giveUpAcquisitions(boolean overdue) {
        List.copyOf(acquiring).forEach(acquisition -> acquisition.stopHoldingUp(overdue));
    }

    public boolean anyUnfinished() {
        return unfinished.any();
    }

    public boolean anyRunning() {
        return !running.isEmpty();
    }

    public void adoptAwaitedWork() {
        Set<Object> visited = new HashSet<>();
        running.forEach(cleanup -> cleanup.adoptAwaitedWork(visited));
    }
}
