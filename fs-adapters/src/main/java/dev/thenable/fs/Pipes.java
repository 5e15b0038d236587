package dev.thenable.fs;

import dev.thenable.io.internal.WaitingThreads;
import dev.thenable.promise.Async;
import dev.thenable.promise.Work;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Named pipes and devices, whose opening and reading may wait for ever. Both count as pipes here. */
final class Pipes {
    private static final long CANCEL_CHECK_MILLIS = 100;

    private Pipes() {}

    /** Null on a file system that has no pipes, and on a failure, which the opening will then meet and report. */
    static @Nullable BasicFileAttributes examine(Path path) {
        try {
            return path.getFileSystem().equals(FileSystems.getDefault())
                    ? Files.readAttributes(path, BasicFileAttributes.class)
                    : null;
        } catch (IOException | SecurityException unknown) {
            return null;
        }
    }

    static boolean isPipe(@Nullable BasicFileAttributes attributes) {
        return attributes != null && attributes.isOther();
    }

    /**
     * For {@code blocking} work that is to end when it is cancelled. Nothing stops the opening of a pipe that has no
     * other end, so {@code wait} gets a thread that can be left behind. That is interrupted, and what it opens is closed.
     */
    static <T> T untilCancelled(Work<T> wait) throws Exception {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        Future<?> waiter = WaitingThreads.POOL.submit(() -> {
            try {
                T value = wait.call();
                if (!outcome.complete(value) && value instanceof Closeable unwanted) {
                    unwanted.close();
                }
            } catch (Throwable error) {
                outcome.completeExceptionally(error);
            }
        });
        while (true) {
            try {
                return outcome.get(CANCEL_CHECK_MILLIS, TimeUnit.MILLISECONDS);
            } catch (ExecutionException failed) {
                if (failed.getCause() instanceof Error error) {
                    throw error;
                }
                throw failed.getCause() instanceof Exception error ? error : failed;
            } catch (TimeoutException quiet) {
                if (Async.isCancelled() && outcome.cancel(false)) {
                    waiter.cancel(true);
                    throw new CancellationException();
                }
            }
        }
    }
}
