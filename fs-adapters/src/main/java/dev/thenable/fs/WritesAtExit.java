package dev.thenable.fs;

import dev.thenable.loop.internal.support.Threads;
import java.io.File;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Gives the writes that are queued or running when the JVM exits 5 s to finish, and leaves no temporary file (L5). The
 * hook is registered only while there are some, since the JVM would keep this library's class loader for it.
 */
final class WritesAtExit {
    private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final Object LOCK = new Object();
    private static final Thread HOOK = Threads.service("thenable-file-exit", WritesAtExit::awaitWrites);

    // Guarded by the lock.
    private static final Set<List<File>> TEMPORARY = new HashSet<>();
    private static int writes;
    private static boolean exiting;

    private WritesAtExit() {}

    /** Counts the task, not its work, which a cancel may skip. */
    static Executor counting(Executor executor) {
        return task -> {
            if (!begin()) {
                executor.execute(task);
                return;
            }
            try {
                executor.execute(() -> {
                    try {
                        task.run();
                    } finally {
                        end();
                    }
                });
            } catch (RuntimeException | Error refused) {
                end();
                throw refused;
            }
        };
    }

    /** Before they are created, each directory before what it holds. */
    static void deleteIfLeft(List<File> temporary) {
        synchronized (LOCK) {
            if (exiting) {
                temporary.forEach(File::deleteOnExit); // never earlier, as the JDK keeps each name for good
            } else {
                TEMPORARY.add(temporary);
            }
        }
    }

    static void forget(List<File> temporary) {
        synchronized (LOCK) {
            TEMPORARY.remove(temporary);
        }
    }

    /** A write that starts during the exit is not counted, or a program that keeps writing would use up the limit. */
    private static boolean begin() {
        synchronized (LOCK) {
            if (!exiting && writes == 0) {
                try {
                    Runtime.getRuntime().addShutdownHook(HOOK);
                } catch (IllegalStateException exitHasBegun) {
                    exiting = true;
                } catch (SecurityException forbidden) {
                    return false;
                }
            }
            writes += exiting ? 0 : 1;
            return !exiting;
        }
    }

    private static void end() {
        synchronized (LOCK) {
            if (--writes == 0) {
                try {
                    Runtime.getRuntime().removeShutdownHook(HOOK);
                } catch (IllegalStateException exitHasBegun) {
                    LOCK.notifyAll();
                }
            }
        }
    }

    private static void awaitWrites() {
        long deadline = System.nanoTime() + LIMIT_NANOS;
        synchronized (LOCK) {
            exiting = true;
            TEMPORARY.forEach(WritesAtExit::deleteIfLeft);
            try {
                for (long left; writes > 0 && (left = deadline - System.nanoTime()) > 0; ) {
                    TimeUnit.NANOSECONDS.timedWait(LOCK, left);
                }
            } catch (InterruptedException hurried) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
