package dev.thenable.loop.internal.core;

/** Runs a loop's {@link Turns}, and waits between them: on a thread of the loop's own, or on a host. Any thread. */
interface Runner {
    /** Who is sending a task. */
    enum Sender {
        /** The library, with an outcome or a change to the loop's own state. */
        LIBRARY,
        /** The library, with work that a closing loop refuses. */
        NEW_WORK,
        /** Like that, from a caller that holds none of the library's locks and expects that its task may run. */
        EXECUTE
    }

    void start();

    /** Queues the task through {@link Loop#enqueue}, and sees that a turn follows. False if it was refused. */
    boolean offer(Runnable task, Sender sender);

    /** After changing anything else that decides whether, or how long, the loop rests. */
    void nudge();

    /** The real time spent in turns so far, the one under way included. */
    long busyNanos();

    /** Waits until the loop has closed. False if the caller is something that this may be waiting for. */
    boolean awaitEnd();
}
