package dev.thenable.loop.internal.owner;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;

/**
 * Finds out whether one owner waits for another, through any number of others. It looks from both ends, always on the
 * side that has cost less so far, so joining a long chain to a short one costs only as much as the short one.
 */
final class WaitSearch {
    enum Direction {
        AWAITED,
        WAITERS
    }

    private final Direction direction;
    private final Owner goal;
    private final ArrayDeque<Owner> unvisited = new ArrayDeque<>();
    private final Set<Owner> seen = new HashSet<>();
    private long cost;

    private WaitSearch(Owner start, Direction direction, Owner goal) {
        this.direction = direction;
        this.goal = goal;
        unvisited.add(start);
    }

    static boolean leads(Owner from, Owner to) {
        if (from == to) {
            return true;
        }
        if (from.count(Direction.AWAITED) == 0) {
            return false; // nearly always: it was cancelled just now, and has yet to stop anything
        }
        WaitSearch forward = new WaitSearch(from, Direction.AWAITED, to);
        WaitSearch backward = new WaitSearch(to, Direction.WAITERS, from);
        while (!forward.unvisited.isEmpty() && !backward.unvisited.isEmpty()) {
            if ((forward.costAfterStep() <= backward.costAfterStep() ? forward : backward).stepFindsGoal()) {
                return true;
            }
        }
        return false;
    }

    private long costAfterStep() {
        return cost + 1 + unvisited.element().count(direction);
    }

    private boolean stepFindsGoal() {
        cost = costAfterStep();
        for (Owner next : unvisited.remove().neighbours(direction)) {
            if (next == goal) {
                return true;
            }
            if (seen.add(next)) {
                unvisited.add(next);
            }
        }
        return false;
    }
}
