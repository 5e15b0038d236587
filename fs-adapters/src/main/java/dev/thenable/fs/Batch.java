package dev.thenable.fs;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * What a stream gets from one trip to another thread. An error travels behind the items that were read before it, and
 * as a value, so that one which was read ahead and never reached is no unhandled rejection (E3).
 */
record Batch<T>(Iterator<T> items, boolean last, @Nullable Throwable error) {
    static <T> Batch<T> empty(boolean last, @Nullable Throwable error) {
        return new Batch<>(Collections.emptyIterator(), last, error);
    }

    /** Up to {@code max} results of {@code next}, which returns null at the end. */
    static <T> Batch<T> collect(int max, Callable<@Nullable T> next) {
        List<T> items = new ArrayList<>();
        try {
            while (items.size() < max) {
                T item = next.call();
                if (item == null) {
                    return new Batch<>(items.iterator(), true, null);
                }
                items.add(item);
            }
            return new Batch<>(items.iterator(), false, null);
        } catch (Exception error) {
            return new Batch<>(items.iterator(), true, error);
        }
    }
}
