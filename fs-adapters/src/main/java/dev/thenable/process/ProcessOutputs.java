package dev.thenable.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.thenable.io.internal.WaitingThreads;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Starts a process, and reads each of its outputs on a thread until it ends, which may be after the exit (N4).
 *
 * <p>At the exit the JDK closes the pipes, which kills a helper that is still writing. It does that under the monitor of
 * each stream, the standard output first. So each thread holds its stream's monitor throughout, and the first of them
 * starts the process itself, to have the monitor as early as it can.
 *
 * <p>Only a read that blocks can tell the end of a pipe from silence, so one thread cannot serve both outputs.
 */
final class ProcessOutputs {
    /** The most that both outputs hold together. */
    static final int MAX_BYTES = 64 << 20;

    private static final int READ_BYTES = 16 * 1024;
    private static final long LIMIT_CHECK_MILLIS = 50;

    // Silence is counted in steps, so that a pause of the whole JVM is not taken for it. They add up to under 2 s.
    private static final long SILENT_STEP_MILLIS = 300;
    private static final int SILENT_STEPS = 6;

    final Output stdout = new Output();
    final Output stderr = new Output();
    final Process process;

    // These and the fields of the outputs are guarded by this.
    private int readAhead;
    private int silentSteps;

    /**
     * Blocks until the program has been loaded.
     *
     * @param readAhead how many bytes an output may hold before the process has to wait
     */
    ProcessOutputs(Command command, int readAhead) throws IOException {
        this.readAhead = readAhead;
        stdout.ended = !command.isPiped(1);
        stderr.ended = !command.isPiped(2);
        CompletableFuture<Process> started = new CompletableFuture<>();
        WaitingThreads.POOL.execute(() -> startAndRead(command, started));
        try {
            process = started.join();
        } catch (CompletionException failed) {
            if (failed.getCause() instanceof IOException notStarted) {
                throw notStarted;
            }
            throw failed.getCause() instanceof RuntimeException refused ? refused : failed;
        }
    }

    private void startAndRead(Command command, CompletableFuture<Process> started) {
        boolean hasStdout = command.isPiped(1);
        Process child = null;
        try {
            child = command.start();
            InputStream first = hasStdout ? child.getInputStream() : child.getErrorStream();
            synchronized (first) {
                if (hasStdout && command.isPiped(2)) {
                    readStderr(child, started);
                    started.join();
                } else {
                    started.complete(child);
                }
                (hasStdout ? stdout : stderr).readAll(first);
            }
        } catch (Throwable error) {
            if (started.completeExceptionally(error) && child != null) {
                child.destroyForcibly(); // there was no thread for it
            }
        }
    }

    private void readStderr(Process child, CompletableFuture<Process> started) {
        InputStream pipe = child.getErrorStream();
        WaitingThreads.POOL.execute(() -> {
            synchronized (pipe) {
                started.complete(child);
                stderr.readAll(pipe);
            }
        });
    }

    synchronized void setReadAhead(int bytes) {
        readAhead = bytes;
        notifyAll();
    }

    /** Blocks until the process has exited and the outputs have ended, or they hold too much. False in that case. */
    boolean awaitEnd() throws InterruptedException {
        while (!process.waitFor(LIMIT_CHECK_MILLIS, MILLISECONDS)) {
            if (holdTooMuch()) {
                return false;
            }
        }
        synchronized (this) {
            silentSteps = 0;
            while (!(stdout.ended && stderr.ended) && !holdTooMuch()) {
                if (silentSteps++ < SILENT_STEPS) {
                    wait(SILENT_STEP_MILLIS);
                } else {
                    endSilentOutputs();
                }
            }
            return !holdTooMuch();
        }
    }

    /** One that is full is not silent: it waits for its reader. */
    private synchronized void endSilentOutputs() {
        for (Output output : List.of(stdout, stderr)) {
            if (!output.isFull()) {
                output.close();
            }
        }
        silentSteps = 0;
    }

    private synchronized boolean holdTooMuch() {
        return stdout.arrived.size() + stderr.arrived.size() > MAX_BYTES;
    }

    private synchronized void changed() {
        silentSteps = 0;
        notifyAll();
    }

    /** One output, for one reader at a time. Unlike the pipe, it can be interrupted and closed while a read waits. */
    final class Output extends InputStream {
        private final ByteArrayOutputStream arrived = new ByteArrayOutputStream();
        private ByteArrayInputStream beingRead = new ByteArrayInputStream(new byte[0]);
        private boolean ended;
        private @Nullable Throwable failure;
        private volatile @Nullable PipeReaderThread thread;

        /** Closes the pipe too, or the JDK would read what a descendant floods it with into memory. */
        private void readAll(InputStream pipe) {
            try (pipe) {
                end(readUntilEnd(pipe));
            } catch (IOException ignored) {
                // Nothing was written, so a failed close loses nothing.
            }
        }

        /** Returns the failure, if there is one. */
        private @Nullable Throwable readUntilEnd(InputStream pipe) {
            try {
                thread = PipeReaderThread.current();
                byte[] buffer = new byte[READ_BYTES];
                for (int count; awaitRoom() && (count = pipe.read(buffer)) >= 0; ) {
                    add(buffer, count);
                }
                return null;
            } catch (Throwable error) {
                return error;
            }
        }

        private void end(@Nullable Throwable error) {
            synchronized (ProcessOutputs.this) {
                failure = ended ? null : error;
                ended = true;
                changed();
            }
        }

        private void add(byte[] bytes, int count) {
            synchronized (ProcessOutputs.this) {
                if (!ended) {
                    arrived.write(bytes, 0, count);
                    changed();
                }
            }
        }

        /** False if no more is wanted. */
        private boolean awaitRoom() throws InterruptedException {
            synchronized (ProcessOutputs.this) {
                while (!ended && isFull()) {
                    ProcessOutputs.this.wait();
                }
                return !ended;
            }
        }

        private boolean isFull() {
            return arrived.size() > readAhead || holdTooMuch();
        }

        /** All that has arrived, as UTF-8. */
        String text() throws IOException {
            synchronized (ProcessOutputs.this) {
                throwIfFailed();
                return arrived.toString(UTF_8);
            }
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            synchronized (ProcessOutputs.this) {
                if (beingRead.available() == 0) {
                    awaitBytesOrEnd();
                    beingRead = new ByteArrayInputStream(arrived.toByteArray());
                    arrived.reset();
                    changed();
                }
                return beingRead.read(into, offset, length);
            }
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        private void awaitBytesOrEnd() throws IOException {
            try {
                while (arrived.size() == 0 && !ended) {
                    ProcessOutputs.this.wait();
                }
            } catch (InterruptedException closing) {
                throw new InterruptedIOException();
            }
            if (arrived.size() == 0) {
                throwIfFailed();
            }
        }

        private void throwIfFailed() throws IOException {
            if (failure != null) {
                throw new IOException("The output of the process could not be read to its end.", failure);
            }
        }

        /** Takes no more from the pipe. What has arrived can still be read. */
        @Override
        public void close() {
            synchronized (ProcessOutputs.this) {
                PipeReaderThread reading = ended ? null : thread;
                ended = true;
                changed();
                if (reading != null) {
                    reading.wake(); // it closes the pipe only after end(), which waits for this lock
                }
            }
        }
    }
}
