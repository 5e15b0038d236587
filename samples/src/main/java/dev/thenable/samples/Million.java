package dev.thenable.samples;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import dev.thenable.stream.AsyncStream;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "million",
        description = "Keeps a million generators alive on one loop, and resumes them in random order.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
@Threadless
final class Million implements Callable<Integer> {
    private static final int RESUMES_EACH = 10;

    @Spec
    CommandSpec spec;

    @Option(names = "--generators", defaultValue = "1000000", description = "Default: ${DEFAULT-VALUE}.")
    int generators;

    /** Used from one loop, so it needs no lock. */
    private int alive;

    @Override
    public Integer call() throws Exception {
        Samples.requireBetween(spec, "--generators", generators, 1, 10_000_000);
        PrintWriter out = spec.commandLine().getOut();
        Async.run(() -> await(exercise(out)));
        return 0;
    }

    /** 0, 1, 2 and so on. The count is a local variable of the generator. */
    private AsyncStream<Integer> counter() {
        return AsyncStream.generate(out -> {
            alive++;
            try {
                for (int count = 0; ; count++) {
                    out.emit(count);
                }
            } finally {
                alive--;
            }
        });
    }

    private Promise<@Nullable Void> exercise(PrintWriter out) {
        return async(() -> {
            List<AsyncStream<Integer>> counters = new ArrayList<>(generators);
            for (int i = 0; i < generators; i++) {
                AsyncStream<Integer> counter = counter();
                await(counter.next());
                counters.add(counter);
            }
            out.printf(Locale.ROOT, "%,d generators alive%n", alive);

            int resumes = generators * RESUMES_EACH;
            int[] expected = new int[generators];
            int wrong = 0;
            SplittableRandom random = new SplittableRandom(1);
            long start = System.nanoTime();
            for (int i = 0; i < resumes; i++) {
                int chosen = random.nextInt(generators);
                if (await(counters.get(chosen).next()).get() != ++expected[chosen]) {
                    wrong++;
                }
            }
            out.printf(
                    Locale.ROOT,
                    "%,d resumes in %.1f s, %d wrong%n",
                    resumes,
                    (System.nanoTime() - start) / 1e9,
                    wrong);

            while (!counters.isEmpty()) {
                AsyncStream<Integer> counter = counters.remove(counters.size() - 1);
                counter.close();
                await(counter.next()); // the end comes once the generator's finally has run
            }
            out.printf(Locale.ROOT, "%,d generators alive after closing%n", alive);
        });
    }
}
