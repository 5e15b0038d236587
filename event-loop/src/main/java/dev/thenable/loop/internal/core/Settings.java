package dev.thenable.loop.internal.core;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What a loop is built from. It has a {@code hostLoop} if its host is another loop. */
public record Settings(
        String name,
        boolean virtualTime,
        int maxQueuedTasks,
        long stallNanos,
        @Nullable Executor host,
        @Nullable Loop hostLoop) {
    public static final int DEFAULT_MAX_QUEUED_TASKS = 4_000_000;
    public static final long DEFAULT_STALL_NANOS = 1_000_000_000;

    static Settings named(String name) {
        return new Settings(name, false, DEFAULT_MAX_QUEUED_TASKS, DEFAULT_STALL_NANOS, null, null);
    }
}
