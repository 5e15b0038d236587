package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The heap that a million suspended bodies take. The figure is the counter. Needs Java 21. */
@BenchmarkMode(Mode.SingleShotTime)
public class SuspendedBodies extends Row {
    static final int BODIES = 1_000_000;

    /** JMH adds these up over the iterations, so divide by {@code samples}. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Footprint {
        public double bytesEach;
        public double samples;

        @Setup(Level.Iteration)
        public void reset() {
            bytesEach = samples = 0;
        }

        void record(long heapBefore) {
            record(heapBefore, BODIES);
        }

        void record(long heapBefore, int count) {
            bytesEach += (liveHeap() - heapBefore) / (double) count;
            samples++;
        }
    }

    @Benchmark
    public void thenable(Loops.ThenableLoop side, Footprint footprint) {
        long before = liveHeap();
        Resolver<Integer> gate = Promise.resolver();
        var finished = new AtomicInteger();
        async(side.loop, () -> {
                    for (int i = 0; i < BODIES; i++) {
                        async(() -> finished.addAndGet(await(gate.promise())));
                    }
                })
                .join();
        check(BODIES, side.loop.stats().suspendedBodies());
        footprint.record(before);
        gate.resolve(1);
        check(
                BODIES,
                Promise.startOn(side.loop, () -> gate.promise().map(open -> finished.get()))
                        .join());
    }

    @Benchmark
    public void virtualThreads(Footprint footprint) throws InterruptedException {
        long before = liveHeap();
        var started = new CountDownLatch(BODIES);
        var gate = new CountDownLatch(1);
        ExecutorService threads = Loops.virtualThreadPerTask();
        for (int i = 0; i < BODIES; i++) {
            threads.execute(() -> {
                started.countDown();
                Uninterruptibles.awaitUninterruptibly(gate);
            });
        }
        started.await();
        footprint.record(before);
        gate.countDown();
        threads.shutdown();
        check(1, threads.awaitTermination(PATIENCE_SECONDS, TimeUnit.SECONDS) ? 1 : 0);
    }

    static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
