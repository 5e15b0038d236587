package dev.thenable.promise.internal.operator;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a caller's {@code Iterable} so that later changes to a collection don't matter. */
final class Iterables {
    private Iterables() {}

    static @Nullable Object[] toArray(Iterable<?> items) {
        if (items instanceof Collection<?> collection) {
            return collection.toArray();
        }
        List<@Nullable Object> copy = new ArrayList<>();
        items.forEach(copy::add);
        return copy.toArray();
    }

    /** Anything but a collection may be lazy or endless, and is read as it is needed. */
    static <A extends @Nullable Object> Iterable<A> stable(Iterable<A> items) {
        return items instanceof Collection<A> collection ? new ArrayList<>(collection) : items;
    }
}
