package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.PATIENCE;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.AsyncLocal;
import dev.thenable.loop.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** The cases share one test because each takes five real seconds. Each has a loop of its own to report to. */
class OverdueWorkTest {
    private final Map<String, List<Throwable>> reports = new ConcurrentHashMap<>();
    private final AsyncLocal<String> request = AsyncLocal.create();
    private final Map<String, String> contexts = new ConcurrentHashMap<>();
    private final List<Long> reportTimes = new CopyOnWriteArrayList<>();
    private final List<EventLoop> loops = new ArrayList<>();
    private final Semaphore started = new Semaphore(0);
    private final Semaphore letGo = new Semaphore(0);
    private final Resolver<Boolean> finish = Promise.resolver();

    @Test
    void c8_d2_d3_cancelledWorkThatHasNotEndedAfterFiveSecondsIsReportedOnceWithItsStack() throws Exception {
        long start = System.nanoTime();
        try {
            cancel("in time", () -> async(this::cleanUpBriefly));
            cancel("interrupted in time", () -> Promise.blockingInterruptibly(this::obeyInterrupt));
            cancel("body", () -> async(this::swallowCancellation));
            cancel(
                    "nested body",
                    () -> async(() -> await(async(this::swallowCancellation).andFinally(() -> {}))));
            cancel("blocking", () -> Promise.blocking(this::ignoreInterrupt));
            cancel("compute", () -> Promise.compute(this::ignoreInterrupt));
            cancel("acquisition", () -> {
                started.release();
                return Promise.using(finish.promise(), held -> Promise.resolve(), held -> Promise.resolve());
            });
            EventLoop closing = cancel("abandoned", () -> async(this::swallowCancellation));
            closing.close();

            eventually()
                    .untilAsserted(() -> assertThat(
                                    List.of("body", "nested body", "blocking", "compute", "acquisition"))
                            .allSatisfy(name ->
                                    assertThat(reports.get(name)).as(name).isNotEmpty()));
        } finally {
            finish.resolve(true);
            letGo.release(3);
            loops.forEach(EventLoop::close);
        }

        assertThat(reports.get("in time")).isEmpty();
        assertThat(reports.get("interrupted in time")).isEmpty();
        assertReportedOnce("body", "CancellationException", "swallowCancellation");
        assertReportedOnce("nested body", "CancellationException", "swallowCancellation");
        assertReportedOnce("blocking", "blockingInterruptibly", "ignoreInterrupt");
        assertReportedOnce("compute", "interrupt", "ignoreInterrupt");
        assertThat(reports.get("acquisition"))
                .singleElement()
                .satisfies(report -> assertThat(report)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("acquisition"));
        assertThat(reports.get("abandoned"))
                .singleElement()
                .satisfies(report -> assertThat(report).hasStackTraceContaining("swallowCancellation"));
        assertThat(contexts)
                .hasSize(6)
                .allSatisfy((name, context) -> assertThat(context).isEqualTo(name));
        assertThat(reportTimes).as("no report is early").allMatch(time -> time - start >= SECONDS.toNanos(5));
    }

    private void assertReportedOnce(String name, String cause, String method) {
        assertThat(reports.get(name)).as(name).singleElement().satisfies(report -> {
            assertThat(report)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll(cause, "in \"" + name + "\"");
            assertThat(report.getStackTrace())
                    .extracting(StackTraceElement::getMethodName)
                    .contains(method);
        });
    }

    private EventLoop cancel(String name, Callable<Promise<?>> work) throws InterruptedException {
        EventLoop loop = EventLoop.builder().stallThreshold(PATIENCE).build();
        loops.add(loop);
        List<Throwable> own = new CopyOnWriteArrayList<>();
        reports.put(name, own);
        loop.setErrorHandler(report -> {
            reportTimes.add(System.nanoTime());
            own.add(report);
            contexts.put(name, String.valueOf(request.get()));
        });
        Promise<?> running = request.callWith(
                        name, () -> async(loop, () -> List.of(work.call().named(name))))
                .join()
                .get(0);
        started.acquire();
        running.cancel();
        return loop;
    }

    private void cleanUpBriefly() throws Exception {
        started.release();
        try {
            await(Promise.sleep(ofHours(1)));
        } finally {
            await(Promise.sleep(ofMillis(100)));
        }
    }

    private void swallowCancellation() throws Exception {
        started.release();
        try {
            await(Promise.sleep(ofHours(1)));
        } catch (CancellationException swallowed) {
            await(finish.promise());
        }
    }

    private void obeyInterrupt() throws InterruptedException {
        started.release();
        letGo.acquire();
    }

    private void ignoreInterrupt() {
        started.release();
        letGo.acquireUninterruptibly();
    }
}
