package dev.thenable.process;

import static java.util.Objects.requireNonNull;

import dev.thenable.io.AsyncReader;
import dev.thenable.io.internal.Resources;
import dev.thenable.io.internal.WaitingThreads;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A child process. {@link #run} gives the outcome of a command, and {@link #start} lets you talk to one as it runs.
 *
 * <pre>{@code
 * AsyncProcess.Result status = await(AsyncProcess.run(new ProcessBuilder("git", "status")).timeout(ofSeconds(5)));
 *
 * await(Promise.using(
 *         AsyncProcess.start(new ProcessBuilder("make").redirectErrorStream(true)),
 *         make -> make.stdout().lines().forEach(System.out::println).then(done -> make.exit()),
 *         AsyncProcess::closeAsync));
 * }</pre>
 *
 * <p>Arguments go to the program as they are, never through a shell. Any thread may call any method, and none is
 * blocked: the waiting is done by daemon threads of the library, which file work and {@code Promise.blocking} do not
 * share. Each child has up to three, and one more for each call that is waiting. A null argument throws {@link NullPointerException}.
 *
 * <h2 id="stopping">Stopping</h2>
 *
 * <p>Closing a process, or cancelling {@code run}, asks it and its descendants to stop, with SIGTERM, and kills those
 * that are left after 2 seconds. Windows has no way to ask, so there they are killed at once. A descendant whose parent
 * has exited is found only on Linux, and only while one of its standard streams is still a pipe of the process. It
 * may be missed if the process exited as soon as it had started.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncProcess implements AutoCloseable {
    private static final int READ_AHEAD_BYTES = 16 * 1024;

    /** More than a pipe holds, so that the threads of a process end even if nobody reads or closes it. */
    private static final int READ_AHEAD_BYTES_AFTER_EXIT = 2 << 20;

    private final Process process;
    private final ProcessTree tree;
    private final ProcessInput input;
    private final AsyncReader stdout;
    private final AsyncReader stderr;

    private final AtomicBoolean closing = new AtomicBoolean();
    private final Resolver<@Nullable Void> stopped = Promise.<@Nullable Void>resolver();

    private AsyncProcess(Command command) throws IOException {
        ProcessOutputs outputs = new ProcessOutputs(command, READ_AHEAD_BYTES);
        process = outputs.process;
        tree = new ProcessTree(process, command);
        input = new ProcessInput(process.getOutputStream(), command.program());
        stdout = AsyncReader.of(outputs.stdout);
        stderr = AsyncReader.of(outputs.stderr);
        WaitingThreads.POOL.execute(() -> endPipesAfterExit(outputs));
    }

    private void endPipesAfterExit(ProcessOutputs outputs) {
        try {
            process.waitFor();
            input.processExited();
            outputs.setReadAhead(READ_AHEAD_BYTES_AFTER_EXIT);
            outputs.awaitEnd();
        } catch (InterruptedException byAStranger) {
            Thread.currentThread().interrupt(); // the outputs still end when their pipes do
        }
    }

    /**
     * Runs a command to its end, and collects its output. It reads both outputs at once, and gives the command an empty
     * input unless that is redirected.
     *
     * <pre>{@code
     * AsyncProcess.Result head = await(AsyncProcess.run(new ProcessBuilder("git", "rev-parse", "HEAD")));
     * if (head.exitCode() != 0) {
     *     throw new IOException(head.stderr());
     * }
     * }</pre>
     *
     * <p>Cancelling the promise, or closing the current loop, <a href="#stopping">stops</a> the process and its
     * descendants. The promise is cancelled at once, and cleanup further out waits until they have ended. {@code
     * Async.run} does not wait for a command that its body has left behind, and so stops it.
     *
     * <p>The outputs are read until they end, so they include what a helper such as {@code tee} writes after the exit. A
     * descendant that keeps them open in silence is waited for 2 seconds at most, and is not stopped. Off Linux it keeps the
     * reading threads until it writes or exits. If the process exits before {@link ProcessBuilder#start} has returned, the
     * JDK closes the pipes at once, and what descendants write later is lost.
     *
     * @param command is copied, so it may be changed or used again at once
     * @return a promise that is fulfilled whatever the exit code. It rejects with an {@link IOException} if the program
     *     cannot be started, or once it has been stopped for writing more than 64 MiB to its two outputs together.
     * @throws IllegalArgumentException if the command is empty
     */
    public static Promise<Result> run(ProcessBuilder command) {
        return Run.start(new Command(command));
    }

    /**
     * Starts a command. Close the process when you are done with it, best with {@code Promise.using} as above. Read both
     * of its outputs, or redirect them: a process waits while a pipe is full.
     *
     * <p>A process that nobody receives, as after a cancel or a timeout, is closed. Once received it is yours, and
     * outlives its loop.
     *
     * @param command is copied, so it may be changed or used again at once
     * @return a promise of the running process. It rejects with an {@link IOException} if the program cannot be started.
     * @throws IllegalArgumentException if the command is empty
     */
    public static Promise<AsyncProcess> start(ProcessBuilder command) {
        Command copy = new Command(command);
        return Resources.open(() -> new AsyncProcess(copy), WaitingThreads.POOL, AsyncProcess::close);
    }

    /**
     * {@return the reader of the standard output, the same each time} It is empty if that is redirected. What the process
     * wrote can still be read after its exit, until it is closed. So can what a descendant goes on writing. One that keeps
     * the pipe open in silence holds up the end of the output for 2 seconds at most.
     */
    public AsyncReader stdout() {
        return stdout;
    }

    /** {@return the reader of the standard error} It is like that of {@link #stdout}. */
    public AsyncReader stderr() {
        return stderr;
    }

    /**
     * Writes to the standard input, after any earlier writes. Cancelling drops a write that has not begun. One that has
     * goes on in the background, so the process never gets half of it followed by the next.
     *
     * @param input all that remains in it is taken at once, so it may be used again
     * @return a promise that is fulfilled when the pipe has taken the last byte. It rejects with an {@link IOException}
     *     if the process has exited or been closed, or if its input is closed or redirected.
     */
    public Promise<@Nullable Void> write(ByteBuffer input) {
        requireNonNull(input, "input is null; pass a buffer with the bytes to write");
        byte[] bytes = new byte[input.remaining()];
        input.get(bytes);
        return this.input.write(bytes);
    }

    /**
     * Closes the standard input after any earlier writes, so that the process sees its end. Cancelling does not keep it
     * open.
     *
     * @return a promise that is fulfilled when it is closed, even if it was already or the process has exited
     */
    public Promise<@Nullable Void> closeInput() {
        return input.close();
    }

    /** {@return the number by which the operating system knows the process} */
    public long pid() {
        return process.pid();
    }

    /**
     * {@return a promise of the exit code} On Linux and macOS that of a process which a signal ended is 128 plus the
     * signal's number. Cancelling the promise stops nothing, and this may be called again.
     */
    public Promise<Integer> exit() {
        return process.isAlive()
                ? Promise.<Integer>blockingInterruptibly(() -> process.waitFor(), WaitingThreads.POOL)
                : Promise.resolve(process.exitValue());
    }

    /**
     * <a href="#stopping">Stops</a> the process and its descendants, if any are running, and then closes the pipes.
     * Output that was not read by then is lost. A pending write rejects, and a pending read either sees the end of the
     * output or rejects, so only {@link #exit} tells whether the output was cut short. This is cleanup: cancelling does not
     * stop it, and a closing loop waits for it. It may be called more than once.
     *
     * @return a promise that is fulfilled when they have all ended. It rejects with an {@link IOException} if one may
     *     not be killed, as when it runs as another user.
     */
    public Promise<@Nullable Void> closeAsync() {
        if (!closing.getAndSet(true)) {
            Promise.blocking(this::stop, WaitingThreads.POOL)
                    .shield()
                    .onSettled(stopped::complete, EventLoop.current());
        }
        return Promise.resolve().finallyThen(stopped::promise);
    }

    /** Begins {@link #closeAsync}, and does not wait for it. If that fails, the error is reported. */
    @Override
    public void close() {
        Promise<?> unused = closeAsync();
    }

    /** The pipes go last, since a process that says goodbye to a closed one dies before it has cleaned up. */
    private void stop() throws IOException {
        try {
            tree.stop();
        } finally {
            input.abandon();
            stdout.close();
            stderr.close();
        }
    }

    /**
     * How a command ended, and what it wrote. The text is read as UTF-8, with U+FFFD in place of bytes that are not, and
     * keeps its line endings. An output that was redirected is empty.
     *
     * <p>It comes from {@link AsyncProcess#run}, and is immutable.
     */
    public static final class Result {
        private final int exitCode;
        private final String stdout;
        private final String stderr;

        Result(int exitCode, String stdout, String stderr) {
            this.exitCode = exitCode;
            this.stdout = stdout;
            this.stderr = stderr;
        }

        /** {@return the exit code, which by convention is 0 for success} */
        public int exitCode() {
            return exitCode;
        }

        /** {@return all of the standard output} */
        public String stdout() {
            return stdout;
        }

        /** {@return all of the standard error} */
        public String stderr() {
            return stderr;
        }

        /** {@return the exit code and the lengths of the outputs, but not their text} */
        @Override
        public String toString() {
            return "Result[exitCode=" + exitCode + ", stdout=" + stdout.length() + " chars, stderr=" + stderr.length()
                    + " chars]";
        }
    }
}
