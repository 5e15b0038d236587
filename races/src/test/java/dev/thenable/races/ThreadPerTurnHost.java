package dev.thenable.races;

import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Starts a thread for each turn, so nothing but the loop keeps two apart. Shuts down when asked for one too many. */
final class ThreadPerTurnHost extends AbstractExecutorService {
    private final AtomicInteger turnsLeft;

    ThreadPerTurnHost(int turns) {
        turnsLeft = new AtomicInteger(turns);
    }

    @Override
    public void execute(Runnable turn) {
        if (turnsLeft.getAndDecrement() <= 0) {
            throw new RejectedExecutionException("The host has shut down");
        }
        new Thread(turn, "host").start();
    }

    @Override
    public boolean isShutdown() {
        return turnsLeft.get() < 0;
    }

    @Override
    public boolean isTerminated() {
        return false;
    }

    @Override
    public void shutdown() {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<Runnable> shutdownNow() {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
        throw new UnsupportedOperationException();
    }
}
