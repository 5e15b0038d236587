package dev.thenable.samples;

import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Async;
import dev.thenable.promise.Threadless;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/**
 * The library in three stops. {@code Async.run} gives them an event loop, and a body in which they can await. With
 * {@code @Threadless}, the bodies are compiled to state machines and need no thread.
 */
@Command(name = "tour", description = "Chain file reads, gather sleeping workers, and compute on every core.")
@SuppressWarnings("NullAway.Init") // picocli sets the field
@Threadless
final class Tour implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Override
    public Integer call() throws Exception {
        PrintWriter out = spec.commandLine().getOut();
        Async.run(() -> {
            out.println("1. Three files, each naming the next, read in three styles");
            await(ThreeFiles.show(out));

            out.printf("%n2. Three workers, each sleeping a second, on one event loop%n");
            await(ThreeWorkers.show(out));

            out.printf("%n3. The maximum of 50 million ints, while the loop keeps ticking%n");
            await(ParallelMax.show(out));
        });
        return ExitCode.OK;
    }
}
