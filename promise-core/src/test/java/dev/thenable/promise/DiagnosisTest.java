package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.HeldWatchdog.whileWatchdogIsHeld;
import static dev.thenable.testing.Patience.PATIENCE;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStalledException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosisTest {
    private static final Duration THRESHOLD = ofMillis(80);

    private final BlockingQueue<Throwable> reports = new LinkedBlockingQueue<>();
    private final EventLoop loop = EventLoop.builder().stallThreshold(THRESHOLD).build();

    @BeforeEach
    void collectReports() {
        loop.setErrorHandler(reports::add);
    }

    @AfterEach
    void closeLoop() {
        loop.close();
    }

    private static String stackOf(Throwable error) {
        return Arrays.toString(error.getStackTrace());
    }

    private static Promise<Void> hogTheLoop(CompletableFuture<Thread> hog) {
        hog.complete(Thread.currentThread());
        try {
            Thread.sleep(PATIENCE.toMillis());
        } catch (InterruptedException byTheTest) {
            // It has seen enough.
        }
        return Promise.resolve();
    }

    /** One blocking call holds up everything on the loop, and only its stack shows which call it is. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void e5_aSleepInAHandlerOrABodyIsReportedOnceWithItsStack(boolean inBody) throws Exception {
        var hog = new CompletableFuture<Thread>();
        whileWatchdogIsHeld(loop, reports::add, () -> {
            if (inBody) {
                async(loop, () -> hogTheLoop(hog));
            } else {
                Promise.startOn(loop, () -> hogTheLoop(hog));
            }
            eventually().until(() -> Arrays.toString(hog.join().getStackTrace()).contains("Thread.sleep"));
        });

        try {
            Throwable report = reports.poll(PATIENCE.toMillis(), MILLISECONDS);
            assertThat(report).isInstanceOf(LoopStalledException.class).hasMessageContaining("Promise.blocking");
            assertThat(stackOf(report)).contains("Thread.sleep", "hogTheLoop");
            assertThat(reports.poll(THRESHOLD.toMillis() * 5 / 2, MILLISECONDS))
                    .as("a second report")
                    .isNull();
        } finally {
            hog.join().interrupt();
        }
    }

    @Test
    void e5_aLoopThatIsIdleOrBusyWithManyShortStepsIsNotStalledAndIsStillWatchedAfterwards() {
        var steps = new Steps();
        var begun = new CompletableFuture<Void>();
        var body = new CompletableFuture<Promise<?>>();
        whileWatchdogIsHeld(loop, reports::add, () -> {
            body.complete(async(loop, () -> {
                steps.begin();
                begun.complete(null);
                steps.take(Promise.sleep(THRESHOLD.multipliedBy(2)));
                long end = System.nanoTime() + THRESHOLD.multipliedBy(2).toNanos();
                while (System.nanoTime() < end) {
                    steps.take(Promise.sleep(Duration.ZERO));
                }
                steps.take(Promise.sleep(THRESHOLD.dividedBy(2)));
                if (!reports.isEmpty()) {
                    // A thread that lost its core did hold the loop, though perhaps across two steps.
                    assertThat(steps.longest())
                            .as("the longest step of a loop with the reports %s", reports)
                            .isGreaterThanOrEqualTo(THRESHOLD.dividedBy(2));
                }
                while (reports.isEmpty()) {
                    Thread.onSpinWait();
                }
            }));
            begun.join();
        });
        body.join().join();
    }

    /** Notes for how long the loop was awake between one await and the next. */
    private final class Steps {
        private long busyBefore;
        private long longestNanos;

        void begin() {
            busyBefore = loop.stats().busyNanos();
        }

        void take(Promise<?> step) throws Exception {
            await(step);
            long busy = loop.stats().busyNanos();
            longestNanos = Math.max(longestNanos, busy - busyBefore);
            busyBefore = busy;
        }

        Duration longest() {
            return Duration.ofNanos(longestNanos);
        }
    }

    /** A thread dump lists no virtual thread, timer or channel wait, so it cannot say what a hung program waits for. */
    @Test
    void aDumpShowsTheLineOfEachAwaitAndEachTimerAndChannelWait() throws Exception {
        Pipe pipe = Pipe.open();
        try (var source = pipe.source();
                var unused = pipe.sink()) {
            loop.whenReady(source.configureBlocking(false), SelectionKey.OP_READ, () -> {});
            var line = new AtomicInteger();
            async(loop, () -> {
                line.set(new Throwable().getStackTrace()[0].getLineNumber() + 1);
                await(Promise.resolver().promise().timeout(ofHours(1)));
            });
            eventually().until(() -> loop.stats().suspendedBodies() == 1);

            eventually()
                    .untilAsserted(() -> assertThat(loop.dump())
                            .contains(
                                    "suspended body",
                                    "DiagnosisTest.java:" + line,
                                    "timeout of PT1H, due in",
                                    "channel wait to read"));
        }
    }
}
