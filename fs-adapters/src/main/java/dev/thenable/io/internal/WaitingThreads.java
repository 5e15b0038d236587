package dev.thenable.io.internal;

import dev.thenable.loop.internal.support.Threads;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Threads for calls that may wait for ever, such as a read from a pipe. There is one for each such call, since with a
 * cap the stuck ones would hold up the call that frees them.
 */
public final class WaitingThreads {
    private static final long IDLE_SECONDS = 5;
    private static final AtomicInteger STARTED = new AtomicInteger();

    public static final ExecutorService POOL = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), WaitingThreads::newThread);

    private WaitingThreads() {}

    private static Thread newThread(Runnable worker) {
        return Threads.service("thenable-io-" + STARTED.incrementAndGet(), worker);
    }
}
