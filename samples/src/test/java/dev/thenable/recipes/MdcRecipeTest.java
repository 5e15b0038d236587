package dev.thenable.recipes;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import dev.thenable.loop.Handle;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.testing.LoopExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

class MdcRecipeTest {
    private static final int REQUESTS = 50;
    private static final int LEAVES = 8;

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private final Logger log = (Logger) LoggerFactory.getLogger(MdcRecipeTest.class);
    private final Queue<Line> lines = new ConcurrentLinkedQueue<>();
    private Handle propagation;

    private record Line(String message, String requestId) {}

    static Handle propagateMdc() {
        return AsyncLocal.propagate(task -> {
            Map<String, String> captured = MDC.getCopyOfContextMap();
            return () -> {
                Map<String, String> before = MDC.getCopyOfContextMap();
                setMdc(captured);
                try {
                    task.run();
                } finally {
                    setMdc(before);
                }
            };
        });
    }

    static void setMdc(Map<String, String> values) {
        MDC.setContextMap(values == null ? Map.of() : values);
    }

    @BeforeEach
    void start() {
        var appender = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                lines.add(new Line(event.getMessage(), event.getMDCPropertyMap().get("request")));
            }
        };
        appender.start();
        log.addAppender(appender);
        log.setAdditive(false);
        log.setLevel(Level.INFO);
        propagation = propagateMdc();
    }

    @AfterEach
    void stop() {
        propagation.cancel();
        log.detachAndStopAllAppenders();
        MDC.clear();
    }

    @Test
    void t5_everyLineCarriesItsOwnRequestsId() {
        Resolver<Void> gate = Promise.resolver();
        List<Promise<?>> requests = new ArrayList<>();
        for (int i = 0; i < REQUESTS; i++) {
            String id = "r" + i;
            MDC.put("request", id);
            requests.add(Promise.startOn(
                    test.loop(),
                    () -> gate.promise()
                            .tap(opened -> log.info(id))
                            .then(opened -> Promise.blocking(() -> log.info(id)))
                            .then(done -> Promise.compute(
                                    0,
                                    LEAVES,
                                    (from, to) -> IntStream.range(from, to).forEach(each -> log.info(id))))
                            .then(done -> async(() -> {
                                await(Promise.sleep(ofMillis(1)));
                                log.info(id);
                            }))));
        }
        MDC.put("request", "the settler's");
        gate.resolve(null);
        Promise.gather(requests).join();
        assertThat(lines)
                .hasSize(REQUESTS * (3 + LEAVES))
                .allMatch(line -> line.message().equals(line.requestId()));
    }

    @Test
    void d3_theLogLineOfAnUnhandledErrorCarriesTheFailedRequestsId() {
        EventLoop loop = test.loop();
        loop.setErrorHandler(error -> log.error("Unhandled error", error));
        for (String id : List.of("r1", "r2")) {
            MDC.put("request", id);
            Promise.startOn(loop, () -> Promise.resolver().promise().timeout(ofMillis(1)));
        }
        MDC.put("request", "the closer's");
        loop.closeGracefully(ofSeconds(20));

        assertThat(lines).containsExactly(new Line("Unhandled error", "r1"), new Line("Unhandled error", "r2"));
    }

    @Test
    void t5_aPutInAHandlerReachesOnlyWhatThatHandlerStarts() throws Exception {
        test.call(() -> Promise.resolve()
                        .then(start -> {
                            MDC.put("request", "r1");
                            return Promise.blocking(() -> log.info("inner"));
                        })
                        .thenAccept(done -> log.info("next")))
                .join();
        assertThat(lines).containsExactly(new Line("inner", "r1"), new Line("next", null));
    }

    @Test
    void t5_nothingIsCarriedOrLeftOnTheLoopOnceTheHandleIsCancelled() throws Exception {
        MDC.put("request", "r1");
        test.run(() -> log.info("before"));
        propagation.cancel();
        test.run(() -> log.info("after"));
        assertThat(lines).containsExactly(new Line("before", "r1"), new Line("after", null));
    }
}
