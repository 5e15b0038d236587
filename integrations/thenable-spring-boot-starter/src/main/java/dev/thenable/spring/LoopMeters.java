package dev.thenable.spring;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;

/** Each loop's figures. They are read on the registry's thread, so they go on while a loop is stuck. */
record LoopMeters(Loops loops) implements MeterBinder {
    @Override
    public void bindTo(MeterRegistry registry) {
        loops.names().forEach((loop, name) -> {
            Tags tags = Tags.of("loop", name);
            TimeGauge.builder("thenable.loop.lag", loop, NANOSECONDS, it ->
                            (double) it.stats().lagNanos())
                    .description("How long the oldest queued task or due timer has waited")
                    .tags(tags)
                    .register(registry);
            FunctionCounter.builder("thenable.loop.busy", loop, it -> it.stats().busyNanos() / 1e9)
                    .description("Time spent running code. Its rate is how full the loop is, from 0 to 1")
                    .baseUnit("seconds")
                    .tags(tags)
                    .register(registry);
            Gauge.builder("thenable.loop.queued", loop, it -> it.stats().queuedTasks())
                    .description("Tasks that are waiting to run")
                    .tags(tags)
                    .register(registry);
            Gauge.builder("thenable.loop.bodies", loop, it -> it.stats().suspendedBodies())
                    .description("Async bodies that are waiting in an await")
                    .tags(tags)
                    .register(registry);
        });
    }
}
