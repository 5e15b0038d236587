package dev.thenable.promise.internal.offload;

import dev.thenable.loop.internal.support.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicInteger;

/** The library's process-wide pools. Their threads are daemons that start on demand and end when idle. */
public final class Pools {
    public static final Executor BLOCKING = new BlockingPool("thenable-blocking-", 512);

    /** Has no limit, since it needs a thread for each callback that is blocked (B1). */
    public static final Executor COMPLETERS = new BlockingPool("thenable-future-", Integer.MAX_VALUE);

    public static final ForkJoinPool COMPUTE = computePool();

    private Pools() {}

    private static ForkJoinPool computePool() {
        var count = new AtomicInteger();
        ForkJoinPool.ForkJoinWorkerThreadFactory factory = pool -> {
            ForkJoinWorkerThread worker = newWorker(pool);
            worker.setName("thenable-compute-" + count.incrementAndGet());
            return worker;
        };
        return new ForkJoinPool(Runtime.getRuntime().availableProcessors(), factory, null, false);
    }

    /** A worker always inherits from the thread that constructs it, so a thread with nothing to inherit does. */
    private static ForkJoinWorkerThread newWorker(ForkJoinPool pool) {
        return CompletableFuture.supplyAsync(
                        () -> ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool), task -> {
                            Thread maker = Threads.service("thenable-compute-maker", task);
                            maker.start();
                            Threads.join(maker);
                        })
                .join();
    }
}
