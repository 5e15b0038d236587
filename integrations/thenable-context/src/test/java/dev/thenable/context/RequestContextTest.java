package dev.thenable.context;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.common.ComponentLoader;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

class RequestContextTest {
    @AutoClose
    private final EventLoop loop = EventLoop.builder().build();

    @AutoClose
    private final SdkTracerProvider provider = SdkTracerProvider.builder()
            .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
            .build();

    private final Tracer tracer = provider.get("test");
    private final ContextRegistry registry = ContextRegistry.getInstance();
    private final ThreadLocal<String> tenant = new ThreadLocal<>();
    private final Queue<Span> querySpans = new ConcurrentLinkedQueue<>();
    private final Handle propagation = RequestContext.propagate();

    @AfterEach
    void stop() {
        propagation.cancel();
        registry.removeThreadLocalAccessor("tenant");
        registry.removeThreadLocalAccessor(Slf4jThreadLocalAccessor.KEY);
        MDC.clear();
    }

    Promise<String> handle(String id) {
        return async(loop, () -> {
            MDC.put("request", id);
            Span span = tracer.spanBuilder("handle").startSpan();
            try (Scope scope = span.makeCurrent()) {
                return await(Promise.blocking(() -> query())); // logs with the id, inside the span
            } finally {
                span.end();
            }
        });
    }

    private String query() {
        querySpans.add(Span.current());
        return MDC.get("request");
    }

    @Test
    void t5_blockingWorkSeesTheIdAndTheSpanOfItsBody() {
        assertThat(Promise.gather(List.of(handle("r1"), handle("r2"))).join()).containsExactly("r1", "r2");
        assertThat(querySpans).hasSize(2).doesNotHaveDuplicates().allSatisfy(span -> {
            assertThat(((ReadableSpan) span).hasEnded()).isTrue();
            assertThat(((ReadableSpan) span).getParentSpanContext().isValid()).isFalse();
        });
    }

    @Test
    void t5_aPutInAHandlerReachesOnlyWhatThatHandlerStarts() {
        Promise<String> seen = Promise.startOn(
                loop,
                () -> Promise.resolve()
                        .then(start -> {
                            MDC.put("request", "r1");
                            return Promise.blocking(() -> MDC.get("request"));
                        })
                        .map(inner -> inner + " then " + MDC.get("request")));
        assertThat(seen.join()).isEqualTo("r1 then null");
    }

    @Test
    void d3_theErrorHandlerHasTheFailedRequestsId() {
        Queue<String> ids = new ConcurrentLinkedQueue<>();
        loop.setErrorHandler(error -> ids.add(MDC.get("request")));
        for (String id : List.of("r1", "r2")) {
            MDC.put("request", id);
            Promise.startOn(loop, () -> Promise.resolver().promise().timeout(ofMillis(1)));
        }
        MDC.put("request", "the closer's");
        loop.closeGracefully(ofSeconds(20));
        assertThat(ids).containsExactly("r1", "r2");
    }

    @Test
    void carryingStopsWithTheLastHandle() {
        Handle second = RequestContext.propagate();
        MDC.put("request", "r1");
        assertThat(second.cancel()).isTrue();
        assertThat(second.cancel()).isFalse();
        assertThat(onLoop(() -> MDC.get("request"))).isEqualTo("r1");
        assertThat(propagation.cancel()).isTrue();
        assertThat(onLoop(() -> MDC.get("request"))).isNull();

        Handle again = RequestContext.propagate();
        assertThat(propagation.cancel()).isFalse();
        assertThat(onLoop(() -> MDC.get("request"))).isEqualTo("r1");
        again.cancel();
    }

    @Test
    void anAccessorThatIsRegisteredLaterIsSetOnceHoweverManyCallsThereWere() throws Exception {
        Handle second = RequestContext.propagate();
        var sets = new AtomicInteger();
        registry.registerThreadLocalAccessor(
                "tenant",
                tenant::get,
                value -> {
                    sets.incrementAndGet();
                    tenant.set(value);
                },
                tenant::remove);
        tenant.set("acme");
        String seen = CompletableFuture.supplyAsync(() -> tenant.get() + sets.get(), loop)
                .get();
        second.cancel();
        assertThat(seen).isEqualTo("acme1");
    }

    @Test
    void micrometersAccessorDoesNotCarryTheMdcAgain() {
        var sets = new AtomicInteger();
        registry.registerThreadLocalAccessor(new Slf4jThreadLocalAccessor() {
            @Override
            public void setValue(Map<String, String> value) {
                sets.incrementAndGet();
            }
        });
        MDC.put("request", "r1");
        assertThat(onLoop(() -> MDC.get("request"))).isEqualTo("r1");
        assertThat(sets).hasValue(0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"org.slf4j.MDC", "io.opentelemetry.context.Context", "io.micrometer.context.ContextRegistry"})
    void oneLibraryIsEnough(String library) throws Exception {
        URL[] path = Stream.of(
                        RequestContext.class,
                        EventLoop.class,
                        io.vavr.Value.class,
                        ComponentLoader.class,
                        Class.forName(library))
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (var loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
            Thread thread = Thread.currentThread();
            ClassLoader before = thread.getContextClassLoader();
            thread.setContextClassLoader(loader); // where Micrometer looks for accessors
            try {
                loader.loadClass(RequestContext.class.getName())
                        .getMethod("propagate")
                        .invoke(null);
                Object builder = loader.loadClass(EventLoop.class.getName())
                        .getMethod("builder")
                        .invoke(null);
                try (var isolated =
                        (AutoCloseable) builder.getClass().getMethod("build").invoke(builder)) {
                    assertThat(CompletableFuture.supplyAsync(() -> "ran", (Executor) isolated)
                                    .get())
                            .isEqualTo("ran");
                }
            } finally {
                thread.setContextClassLoader(before);
            }
        }
    }

    private <T> T onLoop(Callable<T> code) {
        return Promise.startOn(loop, () -> Promise.resolve(code.call())).join();
    }
}
