package dev.thenable.promise;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStalledException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosisTest {
    private final BlockingQueue<Throwable> reports = new LinkedBlockingQueue<>();
    private final EventLoop loop =
            EventLoop.builder().stallThreshold(ofMillis(250)).build();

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

    private static Promise<Void> hogTheLoop() throws InterruptedException {
        Thread.sleep(800);
        return Promise.resolve();
    }

    /** One blocking call holds up everything on the loop, and only its stack shows which call it is. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void e5_aSleepInAHandlerOrABodyIsReportedOnceWithItsStack(boolean inBody) {
        Promise<?> hog =
                inBody ? async(loop, DiagnosisTest::hogTheLoop) : Promise.startOn(loop, DiagnosisTest::hogTheLoop);
        hog.join();
        loop.close();

        assertThat(reports).singleElement().satisfies(report -> {
            assertThat(report).isInstanceOf(LoopStalledException.class).hasMessageContaining("Promise.blocking");
            assertThat(stackOf(report)).contains("Thread.sleep", "hogTheLoop");
        });
    }

    @Test
    void e5_aLoopThatIsIdleOrBusyWithManyShortStepsIsNotStalledAndIsStillWatchedAfterwards() {
        async(loop, () -> {
                    await(Promise.sleep(ofMillis(400)));
                    for (long end = System.nanoTime() + 400_000_000; System.nanoTime() < end; ) {
                        await(Promise.resolve());
                    }
                    await(Promise.sleep(ofMillis(100)));
                    assertThat(reports).isEmpty();
                    while (reports.isEmpty()) {
                        Thread.onSpinWait();
                    }
                })
                .join();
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
            Awaitility.await().until(() -> loop.stats().suspendedBodies() == 1);

            Awaitility.await()
                    .untilAsserted(() -> assertThat(loop.dump())
                            .contains(
                                    "suspended body",
                                    "DiagnosisTest.java:" + line,
                                    "timeout of PT1H, due in",
                                    "channel wait to read"));
        }
    }
}
