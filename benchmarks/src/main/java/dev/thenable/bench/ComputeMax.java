package dev.thenable.bench;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Param;

/** The maximum of 50 million ints. An operation is the whole search. */
public class ComputeMax extends RangeWork {
    private static final int[] NUMBERS =
            new SplittableRandom(1).ints(50_000_000).toArray();

    @Param({"5000000", "0", "500"})
    public int threshold;

    @Override
    int size() {
        return NUMBERS.length;
    }

    @Override
    int threshold() {
        return threshold;
    }

    @Override
    long leaf(int from, int to) {
        int max = Integer.MIN_VALUE;
        for (int i = from; i < to; i++) {
            max = Math.max(max, NUMBERS[i]);
        }
        return max;
    }

    @Override
    long combine(long left, long right) {
        return Math.max(left, right);
    }

    @Override
    long asParallelStream() {
        return Arrays.stream(NUMBERS).parallel().reduce(Integer.MIN_VALUE, Math::max);
    }
}
