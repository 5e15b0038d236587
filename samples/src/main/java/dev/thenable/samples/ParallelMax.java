package dev.thenable.samples;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Heavy work goes to {@code Promise.compute}, which spreads it over the cores and leaves the loop free. */
@Threadless
final class ParallelMax {
    private static final int SIZE = 50_000_000;
    private static final int ROUNDS = 5;
    private static final Duration TICK = Duration.ofMillis(10);

    private final int[] numbers;
    private int ticks; // the timer and the body take turns on one loop, so this needs no lock (T1)

    private ParallelMax(int[] numbers) {
        this.numbers = numbers;
    }

    static Promise<@Nullable Void> show(PrintWriter out) {
        return async(() -> {
            int[] numbers = await(Promise.compute(ParallelMax::randomNumbers));
            await(new ParallelMax(numbers).compare(out));
        });
    }

    private static int[] randomNumbers() {
        var random = new SplittableRandom(1);
        int[] numbers = new int[SIZE];
        for (int i = 0; i < SIZE; i++) {
            numbers[i] = random.nextInt();
        }
        return numbers;
    }

    private Promise<Integer> onOneThread() {
        return Promise.compute(() -> maxOf(0, numbers.length));
    }

    /** Say how to solve a slice and how to combine two answers. Splitting and work stealing are done for you. */
    private Promise<Integer> onEveryCore() {
        return Promise.compute(0, numbers.length, this::maxOf, Math::max);
    }

    private int maxOf(int from, int to) {
        int max = Integer.MIN_VALUE;
        for (int i = from; i < to; i++) {
            max = Math.max(max, numbers[i]);
        }
        return max;
    }

    private Promise<@Nullable Void> compare(PrintWriter out) {
        return async(() -> {
            long start = System.nanoTime();
            Handle timer = EventLoop.current().setInterval(TICK, () -> ticks++);
            try {
                out.println("   one thread  " + await(timed(this::onOneThread)));
                out.println("   every core  " + await(timed(this::onEveryCore)));
            } finally {
                timer.cancel();
            }
            out.printf(
                    "   meanwhile a %d ms timer ticked %d times in %.0f ms%n",
                    TICK.toMillis(), ticks, millisSince(start));
        });
    }

    /** Takes the best of a few rounds, since the first ones mostly time the JIT compiler. */
    private static Promise<String> timed(Supplier<Promise<Integer>> findMax) {
        return async(() -> {
            int max = 0;
            double best = Double.MAX_VALUE;
            for (int round = 0; round < ROUNDS; round++) {
                long start = System.nanoTime();
                max = await(findMax.get());
                best = Math.min(best, millisSince(start));
            }
            return String.format("%d in %.1f ms (best of %d)", max, best, ROUNDS);
        });
    }

    private static double millisSince(long start) {
        return (System.nanoTime() - start) / 1e6;
    }
}
