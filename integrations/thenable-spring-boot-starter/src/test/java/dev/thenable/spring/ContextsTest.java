package dev.thenable.spring;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.EventLoopGroup;
import dev.thenable.promise.Promise;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Contexts that start and stop in one JVM, as they do in an application's tests. */
class ContextsTest {
    @ImportAutoConfiguration(ThenableAutoConfiguration.class)
    static class Application {}

    static class OwnLoops {
        @Bean
        EventLoop orders() {
            return EventLoop.create();
        }

        @Bean
        EventLoopGroup shards() {
            return EventLoopGroup.create(7);
        }
    }

    private static SpringApplicationBuilder application() {
        return Boot.application("none", Application.class);
    }

    private static boolean mdcIsCarried() {
        try (var mdc = MDC.putCloseable("request", "r-17")) {
            return Promise.blocking(() -> MDC.get("request") != null).join();
        }
    }

    @Test
    void manyContextsLeaveNoThreadWrapperOrContext() {
        List<WeakReference<Object>> closed = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            closed.add(useAndClose());
        }
        assertThat(mdcIsCarried()).isFalse();
        eventually().untilAsserted(() -> {
            assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().startsWith("application"));
            System.gc();
            // Boot's logging keeps hold of the latest.
            assertThat(closed.subList(0, 9)).allMatch(context -> context.refersTo(null));
        });
    }

    private static WeakReference<Object> useAndClose() {
        try (var context = application().run()) {
            EventLoop loop = context.getBean(EventLoop.class);
            loop.setInterval(ofHours(1), context::getId);
            async(loop, () -> await(Promise.sleep(ofMillis(1)))).join();
            assertThat(mdcIsCarried()).isTrue();
            assertThat(Thread.getAllStackTraces().keySet())
                    .anyMatch(thread -> thread.getName().startsWith("application"));
            return new WeakReference<>(context);
        }
    }

    @Test
    void closingOneContextLeavesTheOthersWorkAndContextAlone() {
        try (var staying = application().run()) {
            var leaving = application()
                    .properties("spring.lifecycle.timeout-per-shutdown-phase=50ms")
                    .run();
            var log = Boot.logFromNowOn();
            Promise<Void> others = async(() -> await(Promise.sleep(ofHours(1))));
            Promise<Void> own = async(leaving.getBean(EventLoop.class), () -> await(Promise.sleep(ofHours(1))));

            leaving.close();

            assertThat(own.state()).isEqualTo(Promise.State.CANCELLED);
            assertThat(others.cancel()).isTrue();
            assertThat(log).hasSize(2).allMatch(event -> event.getMessage().contains("did not finish within 50 ms"));
            assertThat(mdcIsCarried()).isTrue();
            assertThat(async(staying.getBean(EventLoop.class), () -> "open").join())
                    .isEqualTo("open");
        }
    }

    @Test
    void aContextThatIsStoppedAndStartedKeepsItsLoopAndStillDrains() {
        ConfigurableApplicationContext context =
                application().properties("spring.main.lazy-initialization=true").run();
        context.stop();
        context.start();
        context.stop();
        Promise<Void> work = async(context.getBean(EventLoop.class), () -> await(Promise.sleep(ofMillis(100))));
        context.close();
        assertThat(work.state()).isEqualTo(Promise.State.FULFILLED);
    }

    @Test
    void theApplicationsOwnLoopsAndGroupsDrainToo() {
        List<Promise<Void>> work = new ArrayList<>();
        try (var context = application().sources(OwnLoops.class).run()) {
            assertThat(context.getBeanNamesForType(EventLoop.class)).containsExactly("orders");
            work.add(async(context.getBean(EventLoop.class), () -> await(Promise.sleep(ofMillis(50)))));
            for (int i = 0; i < 7; i++) {
                work.add(
                        async(context.getBean(EventLoopGroup.class).next(), () -> await(Promise.sleep(ofMillis(200)))));
            }
            assertThat(context.getBean(Loops.class).names()).hasSize(9);
        }
        assertThat(work).extracting(Promise::state).containsOnly(Promise.State.FULFILLED);
    }

    @Test
    void theMetersShowAStuckLoopAndItsRecovery() {
        try (var context = application().run()) {
            MeterRegistry registry = new SimpleMeterRegistry();
            context.getBean(LoopMeters.class).bindTo(registry);
            String[] tag = {"loop", "applicationEventLoop"};
            var lag = registry.get("thenable.loop.lag").tags(tag).timeGauge();
            var busy = registry.get("thenable.loop.busy").tags(tag).functionCounter();
            var queued = registry.get("thenable.loop.queued").tags(tag).gauge();
            var bodies = registry.get("thenable.loop.bodies").tags(tag).gauge();
            EventLoop loop = context.getBean(EventLoop.class);
            Promise<Void> body = async(loop, () -> await(Promise.sleep(ofHours(1))));
            var gate = new CompletableFuture<Void>();

            loop.execute(gate::join);
            loop.execute(() -> {});
            loop.execute(() -> {});
            try {
                eventually().untilAsserted(() -> {
                    assertThat(lag.value(MILLISECONDS)).isBetween(50.0, 60_000.0);
                    assertThat(busy.count()).isBetween(0.05, 60.0);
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
}
