package dev.thenable.bench;

import static dev.thenable.bench.SuspendedBodies.BODIES;
import static dev.thenable.bench.SuspendedBodies.liveHeap;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.bench.SuspendedBodies.Footprint;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import kotlinx.coroutines.CompletableDeferred;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;

/** The work of {@link SuspendedBodies}, with bodies that have no thread. The figure is the counter. */
@Threadless
@BenchmarkMode(Mode.SingleShotTime)
public class ThreadlessHeap extends Row {
    @Benchmark
    public void thenable(ThreadlessLoop side, Footprint footprint) {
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
    public void kotlin(Footprint footprint) throws Exception {
        var finished = new AtomicInteger();
        try (var side = new Coroutines()) {
            long before = liveHeap();
            CompletableDeferred<Integer> gate = side.newDeferred();
            side.suspendAll(BODIES, gate, finished).get(PATIENCE_SECONDS, TimeUnit.SECONDS);
            check(0, finished.get());
            footprint.record(before);
            side.execute(() -> gate.complete(1));
        }
        check(BODIES, finished.get());
    }
}
