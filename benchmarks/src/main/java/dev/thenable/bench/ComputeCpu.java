package dev.thenable.bench;

import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Param;

/** Arithmetic that touches no memory. In the uneven shape, the last tenth of the range has nine tenths of the work. */
public class ComputeCpu extends RangeWork {
    private static final int SIZE = 20_000;

    @Param({"even", "uneven"})
    public String shape = "even";

    @Override
    int size() {
        return SIZE;
    }

    @Override
    int threshold() {
        return 0;
    }

    @Override
    long leaf(int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i++) {
            sum += scramble(i);
        }
        return sum;
    }

    private long scramble(int index) {
        int rounds = shape.equals("even") ? 900 : index < SIZE / 10 * 9 ? 100 : 8100;
        long bits = index + 1L;
        for (int round = 0; round < rounds; round++) {
            bits = (bits ^ (bits >>> 29)) * 0x9E3779B97F4A7C15L;
        }
        return bits;
    }

    @Override
    long combine(long left, long right) {
        return left + right;
    }

    @Override
    long asParallelStream() {
        return IntStream.range(0, SIZE).parallel().mapToLong(this::scramble).sum();
    }
}
