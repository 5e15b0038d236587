package dev.thenable.recipes;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import io.vavr.control.Try;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OpenTelemetryRecipeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final Map<String, SpanData> ended = new ConcurrentHashMap<>();

    @AutoClose
    private final SdkTracerProvider provider = SdkTracerProvider.builder()
            .addSpanProcessor(SimpleSpanProcessor.create(new Exporter()))
            .build();

    private final Tracer tracer = provider.get("recipes");

    @AutoClose("cancel")
    final Handle propagation = propagateSpans();

    static Handle propagateSpans() {
        return AsyncLocal.propagate(task -> Context.current().wrap(task));
    }

    static <T> Promise<T> traced(Tracer tracer, String name, Callable<Promise<T>> work) {
        Span span = tracer.spanBuilder(name).startSpan();
        try (Scope current = span.makeCurrent()) {
            return Promise.<T>create(resolver -> resolver.follow(work.call()))
                    .tapError(error -> span.recordException(error).setStatus(StatusCode.ERROR))
                    .andFinally(span::end);
        }
    }

    @Test
    void t5_interleavedRequestsKeepTheirOwnParents() throws Exception {
        List<String> ids = IntStream.range(0, 20).mapToObj(i -> "r" + i).toList();
        test.call(() -> Promise.mapConcurrent(ids, ids.size(), this::request)).join();
        for (String id : ids) {
            assertThat(ended.get(id).getParentSpanContext().isValid()).isFalse();
            assertThat(List.of(" handler", " blocking", " body"))
                    .extracting(child -> ended.get(id + child).getParentSpanId())
                    .containsOnly(ended.get(id).getSpanId());
        }
    }

    private Promise<Void> request(String id) {
        return traced(
                tracer,
                id,
                () -> Promise.sleep(ofMillis(1))
                        .tap(slept -> mark(id + " handler"))
                        .then(slept -> Promise.blocking(() -> mark(id + " blocking")))
                        .then(done -> async(() -> {
                            await(Promise.sleep(ofMillis(1)));
                            mark(id + " body");
                        })));
    }

    private void mark(String name) {
        tracer.spanBuilder(name).startSpan().end();
    }

    @Test
    void e1_aThrowEndsTheSpanAsAnError() throws Exception {
        var error = new IllegalStateException("broken");
        Promise<Try<Object>> work = test.call(() -> traced(tracer, "work", () -> {
                    throw error;
                })
                .settled());
        assertThat(work.join().getCause()).isSameAs(error);
        assertThat(ended.get("work").getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    }

    @Test
    void c4_cancellingEndsTheSpan() throws Exception {
        test.call(() -> traced(tracer, "work", () -> Promise.sleep(ofHours(1)))).cancel();
        eventually().until(() -> ended.containsKey("work"));
    }

    private final class Exporter implements SpanExporter {
        @Override
        public CompletableResultCode export(Collection<SpanData> spans) {
            spans.forEach(span -> ended.put(span.getName(), span));
            return CompletableResultCode.ofSuccess();
        }

        @Override
        public CompletableResultCode flush() {
            return CompletableResultCode.ofSuccess();
        }

        @Override
        public CompletableResultCode shutdown() {
            return CompletableResultCode.ofSuccess();
        }
    }
}
