package dev.thenable.loop.internal.core;

/** What a loop is built from. */
public record Settings(String name, boolean virtualTime, int maxQueuedTasks, long stallNanos) {
    public static final int DEFAULT_MAX_QUEUED_TASKS = 4_000_000;
    public static final long DEFAULT_STALL_NANOS = 1_000_000_000;

    static final Settings SHARED =
            new Settings("thenable-shared", false, DEFAULT_MAX_QUEUED_TASKS, DEFAULT_STALL_NANOS);
}
