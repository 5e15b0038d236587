package dev.thenable.promise;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the work that a closing loop must spare, because cleanup is never cancelled (C4). */
final class Cleanups {
    private Cleanups() {}

    /** Whether cleanup waits for this promise, through any number of others. */
    static boolean waitFor(Cell<?> promise) {
        Set<Cell<?>> seen = new HashSet<>();
        ArrayDeque<Cell<?>> unvisited = new ArrayDeque<>(List.of(promise));
        for (Cell<?> next; (next = unvisited.poll()) != null; ) {
            for (Reaction reaction : next.reactions()) {
                if (reaction.isCleanup()) {
                    return true;
                }
                Cell<?> downstream = reaction.serves();
                if (downstream != null && seen.add(downstream)) {
                    unvisited.add(downstream);
                }
            }
        }
        return false;
    }
}
