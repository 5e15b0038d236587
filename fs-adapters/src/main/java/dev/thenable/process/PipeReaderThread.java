package dev.thenable.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.thenable.io.internal.WaitingThreads;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A thread that reads a pipe. Neither an interrupt nor a close ends such a read, only a byte. Linux shows which
 * descriptor a thread waits on, and lets us open that pipe to write one.
 */
final class PipeReaderThread {
    private final Path entry;

    private PipeReaderThread(Path entry) {
        this.entry = entry;
    }

    /** Null off Linux. */
    static @Nullable PipeReaderThread current() {
        try {
            return new PipeReaderThread(Path.of("/proc").resolve(Files.readSymbolicLink(Path.of("/proc/thread-self"))));
        } catch (IOException notLinux) {
            return null;
        }
    }

    /** The thread must not close its pipe during this call, or the descriptor could be another file's by then. */
    void wake() {
        try (InputStream in = new FileInputStream(entry.resolve("syscall").toFile())) {
            String[] callAndArguments = new String(in.readAllBytes(), US_ASCII).split(" ", 3);
            if (callAndArguments.length == 3) { // otherwise it is running
                Path descriptor = Path.of("/proc/self/fd/" + Long.decode(callAndArguments[1]));
                if (Files.readSymbolicLink(descriptor).toString().startsWith("pipe:")) {
                    OutputStream pipe = new FileOutputStream(descriptor.toFile());
                    WaitingThreads.POOL.execute(() -> writeByte(pipe)); // it blocks if the pipe has just filled
                }
            }
        } catch (IOException | NumberFormatException notReadingOrForbidden) {
            // Its read ends when the other side writes or exits.
        }
    }

    private static void writeByte(OutputStream pipe) {
        try (pipe) {
            pipe.write(0);
        } catch (IOException ignored) {
            // The thread has woken by itself, and closed the pipe.
        }
    }
}
