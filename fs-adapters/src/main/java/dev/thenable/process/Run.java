package dev.thenable.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.thenable.io.internal.WaitingThreads;
import dev.thenable.process.AsyncProcess.Result;
import dev.thenable.promise.Promise;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * One command, from its start to its result, on one thread that alone touches this.
 *
 * <p>That thread reads only bytes that have arrived, and between reads waits for the exit, which wakes it at once. A
 * read that blocks would need a thread for each output, and nothing could wake it while a grandchild holds the pipe.
 */
final class Run {
    private static final int MAX_OUTPUT_BYTES = 64 << 20;

    /** The smallest pipe, that of Windows. A process that has written this much may be waiting for room. */
    private static final int PIPE_BYTES = 4096;

    private static final long FIRST_PAUSE_NANOS = MILLISECONDS.toNanos(5);
    private static final long BUSY_PAUSE_NANOS = MICROSECONDS.toNanos(20);
    private static final long MAX_PAUSE_NANOS = MILLISECONDS.toNanos(50);

    private final Command command;
    private final Process process;
    private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();

    private Run(Command command) throws IOException {
        this.command = command;
        this.process = command.start();
    }

    /**
     * A command may never end, so it is work that a closing loop interrupts, and that {@code Async.run} does not wait for
     * (N4). What interrupted work throws is not reported, so a failure to stop is thrown by a cleanup step.
     */
    @SuppressWarnings("UnnecessaryMethodReference") // work on an ExecutorService is watched for its shutdown, at a cost
    static Promise<Result> start(Command command) {
        AtomicReference<IOException> notStopped = new AtomicReference<>();
        return Promise.<Result>blockingInterruptibly(
                        () -> new Run(command).finish(notStopped::set), WaitingThreads.POOL::execute)
                .andFinally(() -> {
                    IOException error = notStopped.get();
                    if (error != null) {
                        throw error;
                    }
                });
    }

    private Result finish(Consumer<IOException> ifNotStopped) throws IOException, InterruptedException {
        try (InputStream out = process.getInputStream();
                InputStream err = process.getErrorStream()) {
            try {
                process.getOutputStream().close();
                readUntilExit(out, err);
            } catch (Throwable cancelledOrFailed) {
                try {
                    new ProcessTree(process, command).stop();
                } catch (IOException error) {
                    ifNotStopped.accept(error);
                }
                throw cancelledOrFailed;
            }
        }
        return new Result(process.exitValue(), stdout.toString(UTF_8), stderr.toString(UTF_8));
    }

    /** The pause grows slowly, so a process that fills a pipe waits for a fraction of the time that it was quiet. */
    private void readUntilExit(InputStream out, InputStream err) throws IOException, InterruptedException {
        long pause = FIRST_PAUSE_NANOS;
        while (!exitsWithin(pause)) {
            stopIfCancelled();
            pause = readArrived(out, err) >= PIPE_BYTES
                    ? BUSY_PAUSE_NANOS
                    : Math.min(pause + pause / 4, MAX_PAUSE_NANOS);
        }
        readArrived(out, err);
    }

    private boolean exitsWithin(long nanos) throws InterruptedException {
        if (nanos >= MILLISECONDS.toNanos(1)) {
            return process.waitFor(nanos, NANOSECONDS);
        }
        LockSupport.parkNanos(nanos); // Java 17's waitFor takes a millisecond at least
        return !process.isAlive();
    }

    private int readArrived(InputStream out, InputStream err) throws IOException, InterruptedException {
        int total = 0;
        for (int count; (count = move(out, stdout) + move(err, stderr)) > 0; ) {
            total += count;
            stopIfCancelled();
        }
        return total;
    }

    private static void stopIfCancelled() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    private int move(InputStream from, ByteArrayOutputStream to) throws IOException {
        int arrived = from.available();
        if (arrived == 0) {
            return 0;
        }
        if (arrived > MAX_OUTPUT_BYTES - stdout.size() - stderr.size()) {
            throw new IOException(
                    command.program() + " wrote more than 64 MiB, which is more than run keeps. Read it as"
                            + " it comes with AsyncProcess.start, or redirect it to a file.");
        }
        byte[] bytes = new byte[arrived];
        int count = from.readNBytes(bytes, 0, arrived);
        to.write(bytes, 0, count);
        return count;
    }
}
