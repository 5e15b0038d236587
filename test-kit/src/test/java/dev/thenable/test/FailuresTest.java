package dev.thenable.test;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofHours;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStalledException;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.opentest4j.AssertionFailedError;

/** Runs the static classes below, which the build does not, and looks at how their tests fail. */
class FailuresTest {
    private static final String PARALLEL = "junit.jupiter.execution.parallel.";
    private static final Map<String, String> IN_PARALLEL = Map.of(
            PARALLEL + "enabled", "true",
            PARALLEL + "mode.default", "concurrent",
            PARALLEL + "config.strategy", "fixed",
            PARALLEL + "config.fixed.parallelism", "6");

    private static final List<String> EVENTS = new CopyOnWriteArrayList<>();
    private static final List<Throwable> SHARED_REPORTS = new CopyOnWriteArrayList<>();

    @BeforeEach
    void forgetEarlierRuns() {
        EVENTS.clear();
        SHARED_REPORTS.clear();
        EventLoop.shared().setErrorHandler(report -> {
            if (!(report instanceof LoopStalledException)) { // which a busy machine can cause at any time
                SHARED_REPORTS.add(report);
            }
        });
    }

    /** The failures, by the names of their tests. */
    private static Map<String, Throwable> run(Class<?> tests, int count, Map<String, String> settings) {
        Map<String, Throwable> failures = new TreeMap<>();
        var events = EngineTestKit.engine("junit-jupiter")
                .configurationParameters(settings)
                .selectors(selectClass(tests))
                .execute()
                .testEvents();
        assertThat(events.finished().count()).isEqualTo(count);
        events.failed().stream()
                .forEach(event -> failures.put(
                        event.getTestDescriptor().getDisplayName().replaceAll("\\(.*", ""),
                        event.getRequiredPayload(TestExecutionResult.class)
                                .getThrowable()
                                .orElseThrow()));
        return failures;
    }

    private static void assertShowsLineOf(String method, Throwable failure) {
        assertThat(failure.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().contains(method));
    }

    private static void rejectOnSharedLoop() throws InterruptedException {
        Thread other = new Thread(() -> {
            var unused = Promise.reject(new IOException("elsewhere"));
        });
        other.start();
        other.join();
    }

    @ExtendWith(ThenableExtension.class)
    @TestMethodOrder(MethodOrderer.MethodName.class)
    static class Leaving {
        @Test
        void assertionInHandler() {
            var unused = Promise.resolve(1).thenAccept(one -> assertEquals(2, one));
        }

        @Test
        void assertionInTest() {
            var unused = Promise.sleep(ofHours(1));
            assertEquals(2, 1);
        }

        @Test
        void body() {
            var unused = async(() -> {
                try {
                    await(Promise.resolver().promise());
                } finally {
                    await(Promise.sleep(ofHours(1)));
                    EVENTS.add("cleaned up");
                }
            });
        }

        @Test
        void rejection() {
            var unused = Promise.reject(new IOException("lost"));
        }

        @Test
        void rejectionOnSharedLoop() throws InterruptedException {
            rejectOnSharedLoop();
        }

        @Test
        void spotless(TestLoop time) {
            assertThat(time.takeReports()).isEmpty();
        }

        @Test
        void throwingTask(TestLoop time) {
            time.loop().execute(() -> {
                throw new IllegalStateException("broken task");
            });
        }

        @Test
        void timer(TestLoop time) {
            time.loop().setInterval(ofHours(1), () -> EVENTS.add("fired"));
        }
    }

    @Test
    void k1_eachKindOfLeftoverFailsItsOwnTestAlone() throws InterruptedException {
        rejectOnSharedLoop(); // left by code that ran before

        Map<String, Throwable> failures = run(Leaving.class, 8, Map.of());

        assertThat(failures).hasSize(7).doesNotContainKey("spotless");
        assertThat(failures.get("assertionInHandler"))
                .isInstanceOf(AssertionFailedError.class)
                .hasNoSuppressedExceptions();
        assertShowsLineOf("assertionInHandler", failures.get("assertionInHandler"));
        assertThat(failures.get("assertionInTest")).hasNoSuppressedExceptions();
        assertShowsLineOf("assertionInTest", failures.get("assertionInTest"));
        assertThat(failures.get("body")).hasMessageContainingAll("- 1 body", "lambda$body$");
        assertThat(failures.get("rejection"))
                .hasMessageContaining("an unhandled rejection on its loop: java.io.IOException: lost");
        assertThat(failures.get("rejectionOnSharedLoop"))
                .hasMessageContaining("an unhandled rejection on the shared loop: java.io.IOException: elsewhere");
        assertThat(failures.get("throwingTask"))
                .hasMessageContaining("a report on its loop")
                .hasRootCauseMessage("broken task");
        assertThat(failures.get("timer")).hasMessageContainingAll("- 1 timer", "interval for");
        assertThat(EVENTS).containsExactly("cleaned up");
        assertThat(SHARED_REPORTS).as("what the program's own handler got").hasSize(2);
    }

    @ExtendWith(ThenableExtension.class)
    static class Closing {
        @AfterEach
        void tearDown(TestLoop time) {
            EVENTS.add("torn down with " + time.loop().stats().timers() + " timers");
        }

        @Test
        void atOnce(TestLoop time) {
            time.loop().setInterval(ofHours(1), () -> {});
            time.loop().close();
        }

        @Test
        void gracefully(TestLoop time) {
            var unused = Promise.repeat(ofHours(1), () -> Promise.sleep(ofHours(1)));
            time.runUntilIdle();
            time.loop().closeGracefully(ofHours(1));
        }

        @Test
        void withARejection(TestLoop time) {
            var unused = Promise.reject(new IOException("lost"));
            time.loop().close();
        }
    }

    @ExtendWith(ThenableExtension.class)
    static class ClosingLate {
        @Test
        void whileTheExtensionLooksForLeftovers(TestLoop time) {
            EventLoop loop = time.loop();
            loop.execute(() -> {
                while (loop.stats().queuedTasks() == 0) { // the next task is the extension's
                    Thread.onSpinWait();
                }
                loop.close();
            });
        }
    }

    @Test
    void k1_aTestThatClosesItsLoopCanLeaveOnlyReports() {
        Map<String, Throwable> failures = run(Closing.class, 3, Map.of());

        assertThat(failures).containsOnlyKeys("withARejection");
        assertThat(failures.get("withARejection")).hasMessageContaining("lost").hasMessageNotContaining("busy");
        assertThat(EVENTS).hasSize(3).containsOnly("torn down with 0 timers");
        assertThat(run(ClosingLate.class, 1, Map.of())).isEmpty();
    }

    static class Hanging {
        final Looks looks = new Looks();

        @RegisterExtension
        final ThenableExtension extension = Extensions.pausing(looks);

        @AfterEach
        void tearDown() {
            EVENTS.add("torn down");
        }

        @Test
        void forgetsToAdvance(TestLoop time) throws Exception {
            time.loop().execute(looks::allowAll);
            try {
                await(Promise.sleep(ofHours(1)));
            } finally {
                EVENTS.add("unwound after " + looks.passed().toSeconds() + " s");
            }
        }

        @Test
        void blocksItsLoop() throws InterruptedException {
            var never = new CountDownLatch(1);
            looks.allowAll();
            never.await();
        }

        @Test
        void startsABodyThatBlocks() {
            var unused = async(() -> {
                        looks.allowAll();
                        new CountDownLatch(1).await();
                    })
                    .settled();
        }

        @Test
        void waitsOftenButNeverLong() throws Exception {
            for (int round = 0; round < 3; round++) {
                await(looks.allowWhileWaiting(15));
            }
        }
    }

    @Test
    void k2_aHangFailsWithItsLineAndADump() {
        Map<String, Throwable> failures = run(Hanging.class, 4, Map.of());

        assertThat(failures).containsOnlyKeys("forgetsToAdvance", "blocksItsLoop", "startsABodyThatBlocks");
        assertThat(failures.get("forgetsToAdvance"))
                .hasMessageContainingAll(
                        "waited here for 10000 ms", "advance", "followRealTime()", "EventLoop[", "due in 3600000 ms");
        assertThat(failures.get("blocksItsLoop")).hasMessageContaining("It blocks its loop");
        failures.forEach(FailuresTest::assertShowsLineOf);
        assertThat(EVENTS)
                .contains("unwound after 10 s")
                .filteredOn("torn down"::equals)
                .hasSize(4);
    }

    static class Stuck {
        static final Semaphore UNBLOCK = new Semaphore(0);

        final Looks looks = new Looks();

        @RegisterExtension
        final ThenableExtension extension = Extensions.graceless(looks);

        @AfterEach
        void tearDown() {
            EVENTS.add("torn down");
        }

        @Test
        void blocksInAHandler() throws Exception {
            await(Promise.resolve(1).thenAccept(one -> {
                looks.allowAll();
                UNBLOCK.acquireUninterruptibly();
            }));
        }

        @Test
        void leavesOffloadedWork() {
            var unused = Promise.blocking(() -> UNBLOCK.acquireUninterruptibly());
        }
    }

    @Test
    void k1_k2_aHandlerOrOffloadedWorkThatIsStuckFailsItsTestWhichIsStillTornDown() {
        Map<String, Throwable> failures;
        try {
            failures = run(Stuck.class, 2, Map.of());
        } finally {
            Stuck.UNBLOCK.release(2);
        }

        assertThat(failures).containsOnlyKeys("blocksInAHandler", "leavesOffloadedWork");
        assertShowsLineOf("blocksInAHandler", failures.get("blocksInAHandler"));
        assertThat(failures.get("leavesOffloadedWork")).hasMessageContaining("- offloaded work");
        assertThat(EVENTS).containsExactly("torn down", "torn down");
    }

    @Test
    void k1_k2_theUsualLimitsAreThoseOfTheRules() {
        assertThat(Patience.USUAL.limit()).hasSeconds(10);
        assertThat(Patience.USUAL.grace()).hasSeconds(2);
    }

    static class TimingOut {
        final CompletableFuture<Void> suspended = new CompletableFuture<>();

        @RegisterExtension
        final ThenableExtension extension = Extensions.pausing((ended, nanos) -> {
            suspended.join(); // puts off an interrupt that comes before the test has begun
            return Patience.USUAL.pause().endsWithin(ended, nanos);
        });

        @AfterEach
        void tearDown(TestLoop time) {
            EVENTS.add("torn down on the loop: " + time.loop().inLoop());
        }

        @Test
        @Timeout(value = 10, unit = MILLISECONDS)
        void waits(TestLoop time) throws Exception {
            time.loop().execute(() -> suspended.complete(null));
            try {
                await(Promise.sleep(ofHours(1)));
            } finally {
                EVENTS.add("unwound");
            }
        }
    }

    @Test
    void junitsTimeoutCancelsTheTestAndShowsWhereItWaited() {
        Throwable failure = run(TimingOut.class, 1, Map.of()).get("waits");

        assertThat(failure).isInstanceOf(TimeoutException.class).hasStackTraceContaining("TimingOut.waits");
        assertThat(EVENTS).containsExactly("unwound", "torn down on the loop: true");
    }

    @ExtendWith(ThenableExtension.class)
    static class SideBySide {
        static final CyclicBarrier BOTH = new CyclicBarrier(2);

        @Test
        void guilty() throws Exception {
            await(Promise.blocking(() -> BOTH.await()));
            var unused = Promise.reject(new IOException("mine"));
            EventLoop.shared().execute(() -> {
                throw new IllegalStateException("nobody's");
            });
            await(async(EventLoop.shared(), () -> BOTH.await()));
        }

        @Test
        void innocent() throws Exception {
            await(Promise.blocking(() -> BOTH.await()));
            await(Promise.blocking(() -> BOTH.await()));
        }
    }

    @Isolated
    @ExtendWith(ThenableExtension.class)
    static class Alone {
        @Test
        void guilty() throws InterruptedException {
            rejectOnSharedLoop();
        }
    }

    @Test
    void k1_inParallelTheSharedLoopCountsForIsolatedClassesOnly() {
        Map<String, Throwable> failures = run(SideBySide.class, 2, IN_PARALLEL);
        assertThat(failures).containsOnlyKeys("guilty");
        assertThat(failures.get("guilty")).hasMessageContaining("mine").hasMessageNotContaining("nobody's");

        assertThat(run(Alone.class, 1, IN_PARALLEL).get("guilty")).hasMessageContaining("on the shared loop");
    }

    @ExtendWith(ThenableExtension.class)
    static class TooEarly {
        TooEarly(TestLoop time) {
            time.runUntilIdle();
        }

        @Test
        void test() {
            EVENTS.add("ran");
        }
    }

    @Test
    void aConstructorIsToldWhereToGetTheLoop() {
        assertThat(run(TooEarly.class, 1, Map.of()).get("test")).hasMessageContaining("@BeforeEach");
        assertThat(EVENTS).isEmpty();
    }
}
