package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.owner.Owner;
import java.util.ArrayDeque;
import java.util.Set;
import java.util.function.Consumer;

/** Finds the work that cleanup waits for, so that a closing loop lets it run even if it began before the cleanup. */
public final class AwaitedWork {
    private AwaitedWork() {}

    public static void adopt(Reaction waiting, Owner cleanup, Set<Object> visited) {
        forEach(waiting, visited, promise -> promise.passTo(cleanup));
    }

    /** Follows what the reaction waits on upstream, on a stack of its own, and gives the pending promises of this loop. */
    public static void forEach(Reaction waiting, Set<Object> visited, Consumer<Cell<?>> action) {
        ArrayDeque<Cell<?>> unvisited = new ArrayDeque<>();
        waiting.withSource(unvisited::add);
        for (Cell<?> promise; (promise = unvisited.poll()) != null; ) {
            if (promise.isPending() && visited.add(promise)) {
                if (promise.loop().inLoop()) {
                    action.accept(promise);
                }
                promise.forEachSource(Integer.MAX_VALUE, unvisited::add);
            }
        }
    }
}
