package dev.thenable.samples;

import dev.thenable.compute.Problem;
import dev.thenable.promise.Promise;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.SplittableRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "sort", description = "Merge-sorts random ints on every core, beside one thread.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class MergeSort implements Runnable {
    private static final int THRESHOLD = 1 << 16;

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "SIZE", defaultValue = "10000000", description = "Default: ${DEFAULT-VALUE}.")
    int size;

    static Promise<int[]> sorted(int[] numbers) {
        return Promise.compute(Problem.range(
                0,
                numbers.length,
                THRESHOLD,
                (from, to) -> {
                    int[] part = Arrays.copyOfRange(numbers, from, to);
                    Arrays.sort(part);
                    return part;
                },
                MergeSort::merge));
    }

    private static int[] merge(int[] left, int[] right) {
        int[] merged = new int[left.length + right.length];
        for (int i = 0, l = 0, r = 0; i < merged.length; i++) {
            boolean fromLeft = r == right.length || (l < left.length && left[l] <= right[r]);
            merged[i] = fromLeft ? left[l++] : right[r++];
        }
        return merged;
    }

    @Override
    public void run() {
        Samples.requireBetween(
                spec, "SIZE", size, 0, Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 24));
        int[] numbers = new SplittableRandom(1).ints(size).toArray();

        long start = System.nanoTime();
        int[] merged = sorted(numbers).join();
        long middle = System.nanoTime();
        Arrays.sort(numbers);
        long end = System.nanoTime();

        PrintWriter out = spec.commandLine().getOut();
        out.printf("every core  %d ms%none thread  %d ms%n", (middle - start) / 1_000_000, (end - middle) / 1_000_000);
        out.println("same order: " + Arrays.equals(merged, numbers));
    }
}
