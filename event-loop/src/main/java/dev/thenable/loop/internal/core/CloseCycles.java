package dev.thenable.loop.internal.core;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which loop is blocked in closing which other, so that loops which close each other do not deadlock (L1). */
final class CloseCycles {
    /** Guarded by the class. It never holds a circle. */
    private static final Map<Loop, Loop> waitsFor = new HashMap<>();

    private CloseCycles() {}

    /** Runs the wait, unless the closing loop is the caller's own, or is itself waiting for that. Says whether it did. */
    static boolean waitFor(Loop closing, Runnable wait) {
        Loop caller = Loop.here();
        if (caller != null && !enter(caller, closing)) {
            return false;
        }
        try {
            wait.run();
            return true;
        } finally {
            if (caller != null) {
                leave(caller);
            }
        }
    }

    private static synchronized boolean enter(Loop caller, Loop closing) {
        for (Loop next = closing; next != null; next = awaitedBy(next)) {
            if (next == caller) {
                return false;
            }
        }
        waitsFor.put(caller, closing);
        return true;
    }

    private static @Nullable Loop awaitedBy(Loop loop) {
        Loop guest = loop.guest;
        return guest != null ? guest : waitsFor.get(loop);
    }

    private static synchronized void leave(Loop caller) {
        waitsFor.remove(caller);
    }
}
