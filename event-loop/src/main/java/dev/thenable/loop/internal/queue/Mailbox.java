package dev.thenable.loop.internal.queue;

import java.util.concurrent.RejectedExecutionException;

/** All that a part of a loop needs in order to reach its own state from another thread. */
public interface Mailbox {
    boolean inLoop();

    /** Queues a task of the library's own, past any limit. False if the loop has stopped. */
    boolean offer(Runnable task);

    /** Like {@link #offer}. False also once the loop has cancelled its work, unless the caller is cleanup (C4). */
    boolean offerNewWork(Runnable task);

    /** Throws {@link #closedError} at another thread once the loop is to close, unless that is cleanup (C4). */
    void requireOpen();

    RejectedExecutionException closedError();
}
