package dev.thenable.test;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStalledException;
import dev.thenable.loop.internal.core.Loop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** The reports that one test has caused and not taken (K1). Any thread. */
final class Reports {
    record Report(String where, Throwable error) {}

    private final BlockingQueue<Report> untaken = new LinkedBlockingQueue<>();
    private final Consumer<Throwable> sharedListener;
    private final Loop loop;
    private final Duration patience;
    private final boolean watchesSharedLoop;

    Reports(Loop loop, Duration patience, boolean ownsSharedLoop) {
        this.loop = loop;
        this.patience = patience;
        this.sharedListener = error -> add("the shared loop", error);
        loop.setErrorHandler(error -> {}); // the test's failure shows it, so the log need not
        loop.reportTap().setListener(error -> add("its loop", error));
        // What earlier code has left there, even a stuck loop, is not this test's.
        this.watchesSharedLoop = ownsSharedLoop && SharedLoop.flush(patience);
        if (watchesSharedLoop) {
            SharedLoop.addListener(sharedListener);
        }
    }

    private void add(String where, Throwable error) {
        if (!(error instanceof LoopStalledException)) {
            untaken.add(new Report(where, error));
        }
    }

    /** Does not wait for an unhandled rejection's second to be over. */
    List<Report> take() {
        loop.laterChecks().runEarly();
        if (watchesSharedLoop && !SharedLoop.flush(patience)) {
            String dump = EventLoop.shared().dump();
            add("the shared loop", new IllegalStateException("A handler or task is blocking this loop.\n" + dump));
        }
        List<Report> taken = new ArrayList<>();
        untaken.drainTo(taken);
        return taken;
    }

    void stopWatching() {
        SharedLoop.removeListener(sharedListener);
    }
}
