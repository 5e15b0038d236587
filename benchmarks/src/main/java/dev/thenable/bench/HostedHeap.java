package dev.thenable.bench;

import static dev.thenable.bench.Footprint.liveHeap;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;

/** The heap of a hosted loop that is idle, having run a body and a timer. The figure is the counter. */
@Threadless
@BenchmarkMode(Mode.SingleShotTime)
public class HostedHeap extends Row {
    private static final int LOOPS = 10_000;

    @Benchmark
    public void thenable(Footprint footprint) {
        ExecutorService host = Executors.newSingleThreadExecutor();
        try {
            usedLoops(host, 1).forEach(EventLoop::close); // what all loops share is not counted
            long before = liveHeap();
            List<EventLoop> loops = usedLoops(host, LOOPS);
            footprint.record(before, LOOPS);
            loops.forEach(EventLoop::close);
        } finally {
            host.shutdown();
        }
    }

    private static List<EventLoop> usedLoops(ExecutorService host, int count) {
        List<EventLoop> loops = new ArrayList<>(count);
        List<Promise<Integer>> bodies = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            EventLoop loop = EventLoop.builder().host(host).build();
            loops.add(loop);
            bodies.add(async(loop, () -> {
                await(Promise.sleep(Duration.ofMillis(1)));
                return 1;
            }));
        }
        check(count, bodies.stream().mapToInt(Promise::join).sum());
        return loops;
    }
}
