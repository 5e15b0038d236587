package dev.thenable.promise.internal.kernel;

import java.util.ArrayList;
import java.util.List;

/** What a promise is waiting on, for a timeout's error to describe. Other loops go on meanwhile, so it is a snapshot. */
final class Upstream {
    /** Many timeouts may share one large graph. */
    static final int MAX_SEARCHED = 1000;

    private Upstream() {}

    /** The promise and those that it waits on, as far as they are pending, nearest first. */
    static List<Cell<?>> of(Cell<?> promise) {
        List<Cell<?>> found = new ArrayList<>(List.of(promise));
        for (int i = 0; i < found.size() && found.size() < MAX_SEARCHED; i++) {
            if (found.get(i).isPending()) {
                found.get(i).forEachSource(MAX_SEARCHED - found.size(), found::add);
            }
        }
        found.removeIf(each -> !each.isPending());
        return found;
    }
}
