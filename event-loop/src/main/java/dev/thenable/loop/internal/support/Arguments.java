package dev.thenable.loop.internal.support;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Checks that make a bad argument throw at the call (E6). */
public final class Arguments {
    private Arguments() {}

    public static <T> T required(@Nullable T value, String name) {
        if (value == null) {
            throw new NullPointerException(name + " is null. Pass a non-null " + name + ".");
        }
        return value;
    }

    public static int positive(int value, String name) {
        if (value < 1) {
            throw new IllegalArgumentException(name + " is " + value + ". Pass 1 or more.");
        }
        return value;
    }

    public static void notNegative(long value, String name) {
        if (value < 0) {
            throw new IllegalArgumentException(name + " is " + value + ". Pass 0 or more.");
        }
    }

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

    /** A negative duration counts as zero, and a huge one as the longest that fits (O4). */
    public static long nanos(Duration duration, String name) {
        return Math.max(0, TimeUnit.NANOSECONDS.convert(required(duration, name)));
    }

    public static long positiveNanos(Duration duration, String name) {
        long nanos = nanos(duration, name);
        if (nanos == 0) {
            throw new IllegalArgumentException(name + " is " + duration + ". Pass a duration above zero.");
        }
        return nanos;
    }
}
