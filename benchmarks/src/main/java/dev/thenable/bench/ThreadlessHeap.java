package dev.thenable.bench;

import static dev.thenable.bench.Footprint.liveHeap;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import kotlinx.coroutines.CompletableDeferred;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;

/** The heap of a million threadless bodies that all await one promise. The figure is the counter. */
@Threadless
@BenchmarkMode(Mode.SingleShotTime)
public class ThreadlessHeap extends Row {
    private static final int BODIES = 1_000_000;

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
        footprint.record(before, BODIES);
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
            footprint.record(before, BODIES);
            side.execute(() -> gate.complete(1));
        }
        check(BODIES, finished.get());
    }
}
