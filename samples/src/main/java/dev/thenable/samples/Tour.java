package dev.thenable.samples;

import dev.thenable.promise.Async;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The library in three stops. {@code Async.run} gives them an event loop, and a body in which they can await. */
@Command(name = "tour", description = "Chain file reads, gather sleeping workers, and compute on every core.")
@SuppressWarnings("NullAway.Init") // picocli sets the field
final class Tour implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Override
    public Integer call() throws Exception {
        PrintWriter out = spec.commandLine().getOut();
        Async.run(() -> {
            out.println("1. Three files, each naming the next, read in three styles");
            ThreeFiles.show(out);

            out.printf("%n2. Three workers, each sleeping a second, on one event loop%n");
            ThreeWorkers.show(out);

            out.printf("%n3. The maximum of 50 million ints, while the loop keeps ticking%n");
            ParallelMax.show(out);
        });
        return ExitCode.OK;
    }
}
