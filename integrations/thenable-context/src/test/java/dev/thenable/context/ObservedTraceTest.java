package dev.thenable.context;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.promise.Threadless;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Observations that drive OpenTelemetry's spans, as in Spring Boot. The test runs the host's turns by hand. */
@Threadless
class ObservedTraceTest {
    @AutoClose
    private final SdkTracerProvider provider = SdkTracerProvider.builder()
            .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
            .build();

    @AutoClose("cancel")
    final Handle propagation = RequestContext.propagate();

    @AutoClose("shutdown")
    private final ExecutorService first = Executors.newSingleThreadExecutor();

    @AutoClose("shutdown")
    private final ExecutorService second = Executors.newSingleThreadExecutor();

    private final Tracer tracer = provider.get("test");
    private final ObservationRegistry observations = ObservationRegistry.create();
    private final Queue<Runnable> turns = new ConcurrentLinkedQueue<>();
    private final EventLoop loop = EventLoop.builder().host(turns::add).build();
    private final List<String> seen = new ArrayList<>();

    @BeforeEach
    void traceObservations() {
        var bridge = new OtelTracer(tracer, new OtelCurrentTraceContext(), event -> {});
        observations.observationConfig().observationHandler(new DefaultTracingObservationHandler(bridge) {
            @Override
            public void onStart(Observation.Context context) {
                super.onStart(context);
                getTracingContext(context).getSpan().name(context.getName()); // or it is named only when it ends
            }
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void w4_aScopeThatIsClosedOnAnotherThreadGivesBackTheRequestsObservationAndLeavesTheHostsAlone(
            boolean hostsAreObserved) throws Exception {
        if (hostsAreObserved) {
            first.submit(() -> Observation.start("host", observations).openScope())
                    .get();
            second.submit(() -> Observation.start("host", observations).openScope())
                    .get();
        }
        Resolver<Void> reply = Promise.resolver();
        Resolver<Void> later = Promise.resolver();
        Promise<Void> body = inRequest(() -> async(loop, () -> {
            try (Observation.Scope scope =
                    Observation.start("call", observations).openScope()) {
                await(reply.promise());
                seen.add(current());
            }
            seen.add(current());
            await(later.promise());
            seen.add(current());
        }));
        String host = hostsAreObserved ? "host/host" : "none/none";

        assertThat(runTurnsOn(first)).isEqualTo(host);
        reply.resolve(null);
        assertThat(runTurnsOn(second)).isEqualTo(host);
        later.resolve(null);
        assertThat(runTurnsOn(first)).isEqualTo(host);

        body.resultNow();
        assertThat(seen).hasSize(3).startsWith("call/call");
        assertThat(seen.subList(1, 3)).allMatch(each -> each.matches("request/(request|call)"));
    }

    @Test
    void t5_anObservationThatIsScopedAroundACallCoversOnlyThatCall() throws Exception {
        Resolver<Void> reply = Promise.resolver();
        Supplier<Promise<Void>> call = () -> reply.promise().tap(value -> seen.add(current()));
        Promise<Void> body = inRequest(() -> async(loop, () -> {
            await(Observation.start("call", observations).scoped(call));
            seen.add(current());
        }));

        assertThat(runTurnsOn(first)).isEqualTo("none/none");
        reply.resolve(null);
        assertThat(runTurnsOn(second)).isEqualTo("none/none");

        body.resultNow();
        assertThat(seen).containsExactly("call/call", "request/request");
    }

    @Test
    void t5_aSpanThatWasStartedWithinAnObservationStaysCurrent() throws Exception {
        Resolver<Void> reply = Promise.resolver();
        Promise<Void> body = inRequest(() -> async(loop, () -> {
            try (Scope scope = tracer.spanBuilder("call").startSpan().makeCurrent()) {
                await(reply.promise());
                seen.add(current());
            }
            seen.add(current());
        }));

        assertThat(runTurnsOn(first)).isEqualTo("none/none");
        reply.resolve(null);
        assertThat(runTurnsOn(second)).isEqualTo("none/none");

        body.resultNow();
        assertThat(seen).containsExactly("request/call", "request/request");
    }

    private <T> T inRequest(Callable<T> code) throws Exception {
        try (Observation.Scope scope =
                Observation.start("request", observations).openScope()) {
            return code.call();
        }
    }

    /** Returns what the thread is left with. */
    private String runTurnsOn(ExecutorService thread) throws Exception {
        return thread.submit(() -> {
                    for (Runnable turn; (turn = turns.poll()) != null; ) {
                        turn.run();
                    }
                    return current();
                })
                .get();
    }

    private String current() {
        Observation observation = observations.getCurrentObservation();
        return (observation == null ? "none" : observation.getContext().getName())
                + "/"
                + (Span.current() instanceof ReadableSpan span ? span.getName() : "none");
    }
}
