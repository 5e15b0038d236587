package dev.thenable.recipes;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MicrometerRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    static void monitor(MeterRegistry registry, EventLoop loop, String name) {
        Tags tags = Tags.of("loop", name);
        TimeGauge.builder("loop.lag", loop, NANOSECONDS, it -> it.stats().lagNanos())
                .tags(tags)
                .register(registry);
        FunctionCounter.builder("loop.busy", loop, it -> it.stats().busyNanos() / 1e9)
                .baseUnit("seconds")
                .tags(tags)
                .register(registry);
        Gauge.builder("loop.queued", loop, it -> it.stats().queuedTasks())
                .tags(tags)
                .register(registry);
        Gauge.builder("loop.bodies", loop, it -> it.stats().suspendedBodies())
                .tags(tags)
                .register(registry);
    }

    @Test
    void theMetersShowAStuckLoopAndItsRecovery() throws Exception {
        MeterRegistry registry = new SimpleMeterRegistry();
        long start = System.nanoTime();
        EventLoop loop = test.newLoop(EventLoop.builder());
        monitor(registry, loop, "orders");
        TimeGauge lag = registry.get("loop.lag").tag("loop", "orders").timeGauge();
        FunctionCounter busy = registry.get("loop.busy").functionCounter();
        Gauge queued = registry.get("loop.queued").gauge();
        Gauge bodies = registry.get("loop.bodies").gauge();
        Promise<Object> body = async(loop, () -> await(Promise.resolver().promise()));
        var gate = new CompletableFuture<Void>();
        double busyBefore = busy.count();

        loop.execute(gate::join);
        loop.execute(() -> {});
        loop.execute(() -> {});
        try {
            eventually().untilAsserted(() -> {
                assertThat(lag.value(MILLISECONDS)).isBetween(50.0, 60_000.0);
                assertThat(busy.count())
                        .isGreaterThanOrEqualTo(busyBefore + 0.05)
                        .isLessThanOrEqualTo((System.nanoTime() - start) / 1e9);
                assertThat(queued.value()).isEqualTo(2);
                assertThat(bodies.value()).isEqualTo(1);
            });
        } finally {
            gate.complete(null);
            body.cancel();
        }

        eventually().until(() -> lag.value() == 0 && queued.value() == 0 && bodies.value() == 0);
    }
}
