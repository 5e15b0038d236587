package dev.thenable.fs;

import static java.util.Objects.requireNonNull;

import dev.thenable.loop.internal.support.Threads;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import io.vavr.CheckedRunnable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Where all file work runs. The threads are platform threads, because file I/O on a virtual thread holds its carrier.
 * They start on demand and end when idle.
 */
final class FileThreads {
    /** At least four, so that one slow disk doesn't hold up the rest. This also bounds the files open at once. */
    static final int MAX_THREADS = Math.max(4, Math.min(Runtime.getRuntime().availableProcessors(), 32));

    private static final long IDLE_SECONDS = 5;
    private static final AtomicInteger STARTED = new AtomicInteger();
    static final Executor POOL = newPool();

    private FileThreads() {}

    /** Runs {@code work} on a file thread, and sees to it that an I/O error names {@code path}. */
    static <T extends @Nullable Object> Promise<T> run(Path path, Work<T> work) {
        return FileThreads.<T>run(path, work, POOL);
    }

    /** Likewise, after the earlier calls on {@code path}, for work that opens no pipe. */
    static <T extends @Nullable Object> Promise<T> inTurn(Path path, Work<T> work) {
        return FileThreads.<T>run(path, work, new Turn(path, Turn.Use.ENTRY));
    }

    /** Like {@link #inTurn}, for work that changes files, which an exiting JVM waits for. */
    static <T extends @Nullable Object> Promise<T> write(Path path, Work<T> work) {
        return FileThreads.<T>write(new Turn(path, Turn.Use.ENTRY), work);
    }

    static <T extends @Nullable Object> Promise<T> write(Turn turn, Work<T> work) {
        return FileThreads.<T>run(turn.path(), work, WritesAtExit.counting(turn));
    }

    /** Like {@link #run(Path, Work)}, through an executor that decides when it starts. */
    static <T extends @Nullable Object> Promise<T> run(Path path, Work<T> work, Executor executor) {
        return Promise.<T>blocking(FileThreads.<T>naming(path, work), executor);
    }

    /** Sees to it that an I/O error of the work names {@code path}. */
    static <T extends @Nullable Object> Work<T> naming(Path path, Work<T> work) {
        requireNonNull(path, "path is null; pass the file's Path");
        return () -> {
            try {
                return work.call();
            } catch (IOException error) {
                throw FileErrors.naming(path, error);
            }
        };
    }

    static Work<@Nullable Void> withoutValue(CheckedRunnable action) {
        return () -> {
            action.run();
            return null;
        };
    }

    /** For long work to call between its steps, since no interrupt will stop it (C3). */
    static void stopIfCancelled() {
        if (Async.isCancelled()) {
            throw new CancellationException();
        }
    }

    static Executor newPool() {
        var pool = new ThreadPoolExecutor(
                MAX_THREADS,
                MAX_THREADS,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                FileThreads::newThread);
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    static Thread newThread(Runnable worker) {
        return Threads.service("thenable-file-" + STARTED.incrementAndGet(), worker);
    }
}
