package dev.thenable.loop.internal;

import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The live coroutines of one loop. Changed on the loop only; other threads may look. */
final class Bodies {
    final String threadName;

    /** In the order started. Guarded by this. */
    private final Set<Coroutine> live = new LinkedHashSet<>();

    /** Threads that have given up the turn for good, but may not have exited yet. */
    private final ArrayDeque<Thread> exiting = new ArrayDeque<>();

    private volatile int suspended;
    private boolean abandoned;

    Bodies(String loopName) {
        this.threadName = loopName + "-body";
    }

    synchronized void add(Coroutine coroutine) {
        live.add(coroutine);
    }

    synchronized void forget(Coroutine coroutine) {
        live.remove(coroutine);
    }

    void remove(Coroutine coroutine) {
        forget(coroutine);
        while (!exiting.isEmpty() && !exiting.element().isAlive()) {
            exiting.remove();
        }
        exiting.add(coroutine.thread);
    }

    synchronized boolean any() {
        return !live.isEmpty();
    }

    synchronized List<Coroutine> snapshot() {
        return List.copyOf(live);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer at a time: the holder of the turn
    void countSuspended(int change) {
        suspended += change;
    }

    int suspended() {
        return suspended;
    }

    boolean areAbandoned() {
        return abandoned;
    }

    void cancelAll() {
        snapshot().forEach(coroutine -> coroutine.routine().loopClosing());
    }

    /** Reports every body that is still alive, and lets it run into awaits that throw (L1). */
    void abandonAll(Loop loop) {
        abandoned = true;
        for (Coroutine coroutine : snapshot()) {
            var report = new IllegalStateException("An async body was still alive 5 s after its loop began to close,"
                    + " and is abandoned. This is its stack. Let CancellationException pass, and keep cleanup short.");
            report.setStackTrace(coroutine.thread.getStackTrace());
            loop.report(report);
            coroutine.routine().abandon();
            coroutine.resume();
        }
    }

    void joinExited() {
        exiting.forEach(Threads::join);
        exiting.clear();
    }
}
