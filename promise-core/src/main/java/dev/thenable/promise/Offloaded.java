package dev.thenable.promise;

import dev.thenable.loop.internal.Loop;
import org.jspecify.annotations.Nullable;

/** The promise of work on other threads. It holds its loop meanwhile (O5), and has ended when they return (C4). */
abstract class Offloaded<T extends @Nullable Object> extends Cell<T> {
    private static final ThreadLocal<@Nullable Offloaded<?>> RUNNING = new ThreadLocal<>();

    /** The caller's (P1). Null once finished. */
    private @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();

    Offloaded() {
        super(Loop.current());
        loop().holds().begin();
    }

    /** The promise whose work this thread is doing. */
    static @Nullable Offloaded<?> running() {
        return RUNNING.get();
    }

    /** Runs a part of the work, as the caller would have. */
    final void runAsCaller(Runnable part) {
        Thread thread = Thread.currentThread();
        ClassLoader callers = classLoader;
        ClassLoader own = thread.getContextClassLoader();
        Offloaded<?> outer = RUNNING.get();
        RUNNING.set(this);
        if (own != callers) {
            thread.setContextClassLoader(callers);
        }
        try {
            part.run();
        } finally {
            RUNNING.set(outer);
            if (thread.getContextClassLoader() != own) {
                thread.setContextClassLoader(own);
            }
        }
    }

    /** Whether the rest of the work is of no use. */
    boolean isStopped() {
        return !isPending();
    }

    final void finishWork(Object outcome) {
        classLoader = null;
        finish(outcome);
        loop().holds().end();
    }

    @Override
    final boolean endsLater() {
        return true;
    }

    /** Stopped work fails in ways of its own, such as an {@code SQLException} for an interrupt. That is no news. */
    @Override
    final void lose(Failure failure) {}
}
