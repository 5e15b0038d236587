package dev.thenable.bench;

import java.util.stream.IntStream;

/** Integers boxed in advance, so that the time and bytes measured are the library's own at any size. */
final class Numbers {
    private static final Integer[] BOXED =
            IntStream.rangeClosed(0, Batch.OPERATIONS).boxed().toArray(Integer[]::new);

    private Numbers() {}

    static Integer of(int number) {
        return BOXED[number < BOXED.length ? number : number % BOXED.length];
    }

    static Integer next(Integer number) {
        return BOXED[number + 1];
    }
}
