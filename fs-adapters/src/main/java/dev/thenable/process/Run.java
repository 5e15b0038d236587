package dev.thenable.process;

import dev.thenable.io.internal.WaitingThreads;
import dev.thenable.process.AsyncProcess.Result;
import dev.thenable.process.ProcessOutputs.Output;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** One command, from its start to its result. */
final class Run {
    private Run() {}

    /**
     * A command may never end, so it is work that a closing loop interrupts, and that {@code Async.run} does not wait for
     * (N4). What interrupted work throws is not reported, so a failure to stop is thrown by a cleanup step.
     */
    @SuppressWarnings("UnnecessaryMethodReference") // work on an ExecutorService is watched for its shutdown, at a cost
    static Promise<Result> start(Command command) {
        AtomicReference<IOException> notStopped = new AtomicReference<>();
        return Promise.<Result>blockingInterruptibly(() -> run(command, notStopped::set), WaitingThreads.POOL::execute)
                .andFinally(() -> {
                    IOException error = notStopped.get();
                    if (error != null) {
                        throw error;
                    }
                });
    }

    private static Result run(Command command, Consumer<IOException> ifNotStopped)
            throws IOException, InterruptedException {
        ProcessOutputs outputs = new ProcessOutputs(command, ProcessOutputs.MAX_BYTES);
        Process process = outputs.process;
        ProcessTree tree = new ProcessTree(process, command);
        try (Output stdout = outputs.stdout;
                Output stderr = outputs.stderr) {
            try {
                process.getOutputStream().close();
                if (!outputs.awaitEnd()) {
                    throw new IOException(command.program() + " wrote more than 64 MiB, which is more than run keeps."
                            + " Read it as it comes with AsyncProcess.start, or redirect it to a file.");
                }
            } catch (Throwable cancelledOrFailed) {
                try {
                    tree.stop();
                } catch (IOException error) {
                    ifNotStopped.accept(error);
                }
                throw cancelledOrFailed;
            }
            return new Result(process.exitValue(), stdout.text(), stderr.text());
        }
    }
}
