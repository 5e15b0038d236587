package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.owner.Owner;
import java.util.ArrayDeque;
import java.util.Set;

/** Work that is older than the cleanup which waits for it. A closing loop hands it to that cleanup's owner (L1). */
public final class AwaitedWork {
    private AwaitedWork() {}

    /** Follows what the reaction waits on upstream, on a stack of its own (L4), past nothing that was visited. */
    public static void adopt(Reaction waiting, Owner cleanup, Set<Object> visited) {
        ArrayDeque<Cell<?>> unvisited = new ArrayDeque<>();
        waiting.withSource(unvisited::add);
        for (Cell<?> promise; (promise = unvisited.poll()) != null; ) {
            if (promise.isPending() && visited.add(promise)) {
                if (promise.loop().inLoop()) {
                    promise.passTo(cleanup);
                }
                promise.forEachSource(Integer.MAX_VALUE, unvisited::add);
            }
        }
    }
}
