package dev.thenable.stream.internal.pipeline;

import static dev.thenable.loop.internal.support.Arguments.required;

import dev.thenable.promise.Promise;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses bad arguments at the call (E6). */
public final class Checks {
    private Checks() {}

    public static <T> List<T> listOf(Iterable<? extends T> items, String name) {
        List<T> all = new ArrayList<>();
        for (T item : required(items, name)) {
            if (item == null) {
                throw new NullPointerException(name + " has null at index " + all.size() + ". Leave it out.");
            }
            all.add(item);
        }
        return all;
    }

    public static void atLeast(long min, long argument, String name) {
        if (argument < min) {
            throw new IllegalArgumentException(name + " is " + argument + ". Pass " + min + " or more.");
        }
    }

    public static <P extends Promise<?>> P returned(@Nullable P promise, String function) {
        if (promise == null) {
            throw new IllegalStateException(
                    function + " returned null. Return a promise, such as Promise.resolve(value).");
        }
        return promise;
    }
}
