package dev.thenable.bench;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofNanos;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.util.Arrays;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/**
 * How late a 10 ms interval fires, idle and while compute fills every core. An operation is 100 beats, and the figures
 * are the counters: the median and the worst of those beats.
 */
@State(Scope.Thread)
public class TimerLateness extends Row {
    private static final long PERIOD_NANOS = 10_000_000;
    private static final int BEATS = 100;

    @Param({"idle", "busy"})
    public String cores = "idle";

    /** JMH adds these up over the iterations, so divide by {@code samples}. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Lateness {
        public double medianMicros;
        public double worstMicros;
        public double samples;

        @Setup(Level.Iteration)
        public void reset() {
            medianMicros = worstMicros = samples = 0;
        }
    }

    @Benchmark
    public void thenable(Loops.ThenableLoop side, Lateness lateness) {
        long[] late = async(side.loop, () -> {
                    Promise<?> load = cores.equals("busy") ? fillCores() : Promise.resolve();
                    try {
                        return await(watchBeats(side.loop));
                    } finally {
                        load.cancel();
                    }
                })
                .join();
        Arrays.sort(late);
        lateness.medianMicros += late[BEATS / 2] / 1e3;
        lateness.worstMicros += late[BEATS - 1] / 1e3;
        lateness.samples++;
    }

    private static Promise<?> fillCores() {
        return Promise.compute(0, Runtime.getRuntime().availableProcessors(), (from, to) -> {
            while (!Async.isCancelled()) {
                Blackhole.consumeCPU(1000);
            }
        });
    }

    private static Promise<long[]> watchBeats(EventLoop loop) {
        Resolver<long[]> done = Promise.resolver();
        long[] late = new long[BEATS];
        int[] beat = {0};
        long[] due = {loop.nanoTime() + PERIOD_NANOS};
        Handle interval = loop.setInterval(ofNanos(PERIOD_NANOS), () -> {
            long delay = loop.nanoTime() - due[0];
            due[0] += (delay / PERIOD_NANOS + 1) * PERIOD_NANOS; // missed beats are skipped (O4)
            late[beat[0]] = delay;
            if (++beat[0] == BEATS) {
                done.resolve(late);
            }
        });
        return done.promise().andFinally(interval::cancel);
    }
}
