package dev.thenable.fs;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** Counts the calls on an open file that are queued or running, so that closing it can come after them. Any thread. */
final class PendingCalls {
    private final Executor threads;

    /** Guarded by this, like the other two. */
    private int count;

    private boolean closing;
    private final List<Runnable> closers = new ArrayList<>(1);

    PendingCalls(Executor threads) {
        this.threads = threads;
    }

    synchronized boolean isClosing() {
        return closing;
    }

    /** Counts the task, not its work, which a cancel may skip. */
    synchronized void execute(Runnable call) {
        threads.execute(() -> {
            try {
                call.run();
            } finally {
                leave();
            }
        });
        count++;
    }

    /** Runs the task once no call is pending. */
    synchronized void executeLast(Runnable closer) {
        closing = true;
        closers.add(closer);
        closeIfIdle();
    }

    private synchronized void leave() {
        count--;
        closeIfIdle();
    }

    private void closeIfIdle() {
        if (count == 0) {
            closers.forEach(threads::execute);
            closers.clear();
        }
    }
}
