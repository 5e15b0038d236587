package dev.thenable.context;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import io.micrometer.context.ContextRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import io.opentelemetry.context.Scope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

/** Requests hold every kind of context across their awaits, and end in every way. */
class InterleavedRequestsTest {
    private static final int REQUESTS = 1_000;
    static final ContextKey<String> TRACE = ContextKey.named("trace");

    enum Ending {
        VALUE,
        FAILURE,
        TIMEOUT,
        DISCONNECT
    }

    record Request(String id, boolean threadless, Ending ending, int millis) {}

    private final ThreadLocal<String> tenant = new ThreadLocal<>();
    final ObservationRegistry observations = ObservationRegistry.create();
    private final ExecutorService pool = Executors.newFixedThreadPool(3);
    final Queue<Object> faults = new ConcurrentLinkedQueue<>();
    private final Set<String> started = ConcurrentHashMap.newKeySet();
    private final Set<String> ended = ConcurrentHashMap.newKeySet();
    private final Handle propagation = RequestContext.propagate();

    @BeforeEach
    void start() {
        observations.observationConfig().observationHandler(context -> true);
        ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", tenant);
    }

    @AfterEach
    void stop() {
        propagation.cancel();
        ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
        pool.shutdown();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void t5_noRequestSeesAnothersContextAndNoneIsLeftOnTheHost(boolean hosted) throws Exception {
        Random random = new Random(1);
        List<Request> requests = new ArrayList<>();
        for (int i = 0; i < REQUESTS; i++) {
            requests.add(
                    new Request("r" + i, random.nextBoolean(), Ending.values()[random.nextInt(4)], random.nextInt(3)));
        }
        try (EventLoop loop = hosted ? hostedOnPool() : EventLoop.builder().build()) {
            loop.setErrorHandler(faults::add);
            List<String> outcomes = Promise.startOn(loop, () -> Promise.mapConcurrent(requests, 50, this::serve))
                    .join();

            assertThat(loop.closeGracefully(ofSeconds(20))).isTrue();
            assertThat(outcomes)
                    .isEqualTo(requests.stream()
                            .map(InterleavedRequestsTest::expectedOutcome)
                            .toList());
        }
        assertNothingWentWrong();
        assertThat(started).hasSize(REQUESTS);
    }

    @Test
    void l1_closingTheLoopRunsEachCleanupInItsOwnContext() throws Exception {
        try (EventLoop loop = hostedOnPool()) {
            loop.setErrorHandler(faults::add);
            Promise.startOn(loop, () -> {
                        for (int i = 0; i < 20; i++) {
                            Request request = new Request("r" + i, i % 2 == 0, Ending.TIMEOUT, 0);
                            var unused = request.threadless ? ThreadlessHandler.handle(request, this) : handle(request);
                        }
                        return Promise.resolve();
                    })
                    .join();
        }
        assertNothingWentWrong();
        assertThat(started).hasSize(20);
    }

    private void assertNothingWentWrong() throws InterruptedException {
        org.awaitility.Awaitility.await().pollDelay(ofMillis(0)).until(() -> ended.equals(started));
        pool.shutdown();
        assertThat(pool.awaitTermination(20, TimeUnit.SECONDS)).isTrue();
        assertThat(faults.stream().limit(5)).isEmpty();
    }

    private EventLoop hostedOnPool() {
        return EventLoop.builder()
                .host(turn -> pool.execute(() -> {
                    turn.run();
                    expect("the host", null, null);
                }))
                .build();
    }

    private static String expectedOutcome(Request request) {
        return switch (request.ending) {
            case VALUE -> request.id;
            case FAILURE -> "IOException";
            case TIMEOUT -> "TimeoutException";
            case DISCONNECT -> "CancellationException";
        };
    }

    private Promise<String> serve(Request request) {
        Promise<String> work = request.threadless ? ThreadlessHandler.handle(request, this) : handle(request);
        expect("the caller", null, null);
        if (request.ending == Ending.DISCONNECT) {
            Promise.sleep(ofMillis(request.millis)).thenAccept(slept -> work.cancel());
        }
        return (request.ending == Ending.TIMEOUT ? work.timeout(ofMillis(request.millis + 1)) : work)
                .catchError(error -> error.getClass().getSimpleName())
                .tap(outcome -> expect("the caller's handler", null, null));
    }

    private Promise<String> handle(Request request) {
        return async(() -> {
            begin(request);
            try (Scope trace = Context.current().with(TRACE, request.id).makeCurrent();
                    Observation.Scope observed =
                            Observation.start(request.id, observations).openScope()) {
                await(step(request));
                expect("a body", request.id, request.id);
                return await(lastStep(request));
            } finally {
                end(request);
            }
        });
    }

    void begin(Request request) {
        expect("a new body", null, null);
        started.add(request.id);
        MDC.put("request", request.id);
        tenant.set(request.id);
    }

    void end(Request request) {
        expect("a body that has closed its scopes", request.id, null);
        ended.add(request.id);
    }

    Promise<Void> step(Request request) {
        return Promise.sleep(ofMillis(request.millis))
                .tap(slept -> expect("a handler", request.id, request.id))
                .then(slept -> Promise.blocking(() -> expect("blocking", request.id, request.id)))
                .then(done -> Promise.compute(() -> expect("compute", request.id, request.id)));
    }

    static Promise<String> lastStep(Request request) {
        return switch (request.ending) {
            case VALUE -> Promise.resolve(request.id);
            case FAILURE -> Promise.reject(new IOException(request.id));
            case TIMEOUT, DISCONNECT -> Promise.sleep(ofHours(1)).map(slept -> "too late");
        };
    }

    void expect(String place, String put, String scoped) {
        Observation observation = observations.getCurrentObservation();
        List<String> seen = Arrays.asList(
                MDC.get("request"),
                tenant.get(),
                Context.current().get(TRACE),
                observation == null ? null : observation.getContext().getName());
        List<String> expected = Arrays.asList(put, put, scoped, scoped);
        if (!seen.equals(expected)) {
            faults.add(place + " saw " + seen + " and not " + expected);
        }
    }
}
