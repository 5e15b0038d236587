package dev.thenable.loop.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The live coroutines of one loop. Changed on the loop only; other threads may look. */
final class Bodies {
    final String threadName;

    /** The end of a list that runs through the coroutines themselves. Guarded by this, like their links. */
    private @Nullable Coroutine newest;

    /** Threads that have given up the turn for good, but may not have exited yet. */
    private final ArrayDeque<Thread> exiting = new ArrayDeque<>();

    private final AtomicInteger suspended = new AtomicInteger();
    private boolean abandoned;

    Bodies(String loopName) {
        this.threadName = loopName + "-body";
    }

    synchronized void add(Coroutine coroutine) {
        coroutine.older = newest;
        if (newest != null) {
            newest.newer = coroutine;
        }
        newest = coroutine;
    }

    synchronized void forget(Coroutine coroutine) {
        Coroutine older = coroutine.older;
        Coroutine newer = coroutine.newer;
        if (older != null) {
            older.newer = newer;
        }
        if (newer != null) {
            newer.older = older;
        } else {
            newest = older;
        }
        coroutine.older = coroutine.newer = null;
    }

    void remove(Coroutine coroutine) {
        forget(coroutine);
        while (!exiting.isEmpty() && !exiting.element().isAlive()) {
            exiting.remove();
        }
        exiting.add(coroutine.thread);
    }

    synchronized boolean any() {
        return newest != null;
    }

    /** In the order started. */
    synchronized List<Coroutine> snapshot() {
        List<Coroutine> all = new ArrayList<>();
        for (Coroutine each = newest; each != null; each = each.older) {
            all.add(each);
        }
        Collections.reverse(all);
        return all;
    }

    /** Only the holder of the turn writes, so it takes no fence. */
    void countSuspended(int change) {
        suspended.setRelease(suspended.getPlain() + change);
    }

    int suspended() {
        return suspended.get();
    }

    boolean areAbandoned() {
        return abandoned;
    }

    void cancelAll(boolean spareCleanup) {
        snapshot().stream()
                .map(Coroutine::routine)
                .filter(routine -> !(spareCleanup && routine.servesCleanup()))
                .toList()
                .forEach(Coroutine.Routine::loopClosing);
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
