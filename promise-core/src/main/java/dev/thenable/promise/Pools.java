package dev.thenable.promise;

import dev.thenable.loop.internal.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The library's process-wide pools. Their threads are daemons that start on demand and end when idle. */
final class Pools {
    private static final int MAX_BLOCKING_THREADS = 512;
    private static final int IDLE_SECONDS = 30;

    static final Executor BLOCKING = blockingPool();
    static final ForkJoinPool COMPUTE = computePool();

    private Pools() {}

    /** Takes an idle thread, else starts one, and queues only when it has all it may have. */
    private static Executor blockingPool() {
        var queue = new HandOffFirstQueue();
        var count = new AtomicInteger();
        return new ThreadPoolExecutor(
                0,
                MAX_BLOCKING_THREADS,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                queue,
                task -> Threads.daemon("thenable-blocking-" + count.incrementAndGet(), task),
                (task, pool) -> queue.put(task));
    }

    private static ForkJoinPool computePool() {
        var count = new AtomicInteger();
        ForkJoinPool.ForkJoinWorkerThreadFactory factory = pool -> {
            ForkJoinWorkerThread worker = newWorker(pool);
            worker.setName("thenable-compute-" + count.incrementAndGet());
            return worker;
        };
        return new ForkJoinPool(Runtime.getRuntime().availableProcessors(), factory, null, false);
    }

    /** A worker always inherits the thread-locals of the thread that constructs it, so a thread with none does. */
    private static ForkJoinWorkerThread newWorker(ForkJoinPool pool) {
        return CompletableFuture.supplyAsync(
                        () -> ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool), task -> {
                            Thread maker = Threads.daemon("thenable-compute-maker", task);
                            maker.start();
                            Threads.join(maker);
                        })
                .join();
    }

    /** A {@link ThreadPoolExecutor} starts another thread only when its queue refuses the task. */
    private static final class HandOffFirstQueue extends LinkedTransferQueue<Runnable> {
        private static final long serialVersionUID = 1;

        @Override
        public boolean offer(Runnable task) {
            return tryTransfer(task);
        }
    }
}
