package dev.thenable.loop.internal.owner;

import java.util.HashSet;
import java.util.LinkedHashSet;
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

    private final WorkCounter unfinished;

    /** On the loop only. */
    private final Set<Running> running = new LinkedHashSet<>();

    public Cleanups(Runnable onAllEnded) {
        unfinished = new WorkCounter(onAllEnded);
    }

    /** Any thread. Makes closing wait for cleanup, which may have yet to begin. */
    public void waitFor(Owner cleanup) {
        unfinished.countUntilEnded(cleanup);
    }

    public void add(Running cleanup) {
        running.add(cleanup);
    }

    public void remove(Running cleanup) {
        running.remove(cleanup);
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
