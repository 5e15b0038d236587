package dev.thenable.testing;

import static dev.thenable.testing.Patience.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives each test a fresh loop, and fails the test if it leaves behind a timer, a suspended body, a thread, or a
 * reported error that it did not take.
 *
 * <pre>{@code
 * @RegisterExtension
 * final LoopExtension test = LoopExtension.virtualTime();
 * }</pre>
 *
 * <p>The build runs the classes tagged {@link #HOSTED_TOO} a second time, with a first loop that is hosted on a
 * single-thread executor, and so in real time.
 */
public final class LoopExtension implements BeforeEachCallback, AfterEachCallback {
    /** Tags a class whose tests must hold on a hosted loop too. */
    public static final String HOSTED_TOO = "hosted-too";

    /** Tags a test of such a class that needs the virtual clock, or a loop with a thread of its own. */
    public static final String NOT_HOSTED = "not-hosted";

    /** Whether this is the run with a hosted first loop. */
    public static final boolean HOSTED = Boolean.getBoolean("thenable.test.hosted");

    private static final int PATIENCE_SECONDS = 20;

    /** Some 2 s of looks. They are counted, so that a pause of the loop or of the test uses none up. */
    private static final int WIND_DOWN_LOOKS = 1_000;

    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(2);
    private static final AtomicInteger LOOP_IDS = new AtomicInteger();

    private record NamedLoop(String name, EventLoop loop) {}

    private final boolean virtualTime;
    private final Queue<NamedLoop> loops = new ConcurrentLinkedQueue<>();
    private final BlockingQueue<Throwable> reports = new LinkedBlockingQueue<>();

    private ExecutorService host;

    private LoopExtension(boolean virtualTime) {
        this.virtualTime = virtualTime;
    }

    public static LoopExtension realTime() {
        return new LoopExtension(false);
    }

    public static LoopExtension virtualTime() {
        return new LoopExtension(true);
    }

    /** The loop of the running test. */
    public EventLoop loop() {
        return loops.element().loop();
    }

    /** Builds one more loop, which is checked and closed like the first and reports to the same place. */
    public EventLoop newLoop(EventLoop.Builder builder) {
        // The suffix keeps one name from being a prefix of another.
        String name = "test-" + LOOP_IDS.incrementAndGet() + "-loop";
        EventLoop loop = builder.name(name)
                .stallThreshold(Duration.ofSeconds(PATIENCE_SECONDS))
                .build();
        loop.setErrorHandler(reports::add);
        loops.add(new NamedLoop(name, loop));
        return loop;
    }

    /** Runs the code as a task and returns or throws what it did, so assertions inside it count. */
    public <T> T call(Callable<T> code) throws Exception {
        return callOn(loop(), code);
    }

    /** Runs the code as a task, and returns once the microtasks and tasks that it queued have run too. */
    public void run(Runnable code) throws Exception {
        call(() -> {
            code.run();
            return null;
        });
        call(() -> null);
    }

    /** Waits for the next reported error. Once taken, it no longer fails the test. */
    public Throwable takeReport() throws InterruptedException {
        Throwable report = reports.poll(PATIENCE_SECONDS, SECONDS);
        assertThat(report).as("the next reported error").isNotNull();
        return report;
    }

    /** Takes the errors reported so far, without waiting. Close the loop first to get those reported at close. */
    public List<Throwable> takeReports() {
        List<Throwable> taken = new ArrayList<>();
        reports.drainTo(taken);
        return taken;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        EventLoop.Builder builder = EventLoop.builder();
        if (HOSTED) {
            host = Executors.newSingleThreadExecutor(task -> new Thread(task, "test-host"));
            builder.host(host);
        } else if (virtualTime) {
            builder.virtualTime();
        }
        newLoop(builder);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        try {
            verifyAndClose(WIND_DOWN_LOOKS);
        } finally {
            if (host != null) {
                host.shutdown();
            }
        }
    }

    void verifyAndClose(int windDownLooks) {
        List<NamedLoop> used = List.copyOf(loops);
        loops.clear();
        Assertions.assertAll(
                () -> Assertions.assertAll(used.stream().map(each -> () -> assertIdle(each.loop(), windDownLooks))),
                () -> used.forEach(each -> each.loop().close()),
                () -> used.forEach(each -> assertNoThreadNamed(each.name())),
                this::assertNoReports);
    }

    private static void assertIdle(EventLoop loop, int looks) throws Exception {
        LoopStats stats;
        try {
            stats = statsAfterATurn(loop);
            for (int look = 1; look < looks && !isIdle(stats); look++) {
                LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
                stats = statsAfterATurn(loop);
            }
        } catch (RejectedExecutionException closedByTheTest) {
            return;
        }
        assertThat(stats.timers()).as("leftover timers").isZero();
        assertThat(stats.channelWaits()).as("leftover channel waits").isZero();
        assertThat(stats.suspendedBodies()).as("leftover bodies").isZero();
    }

    private static LoopStats statsAfterATurn(EventLoop loop) throws Exception {
        return callOn(loop, loop::stats);
    }

    private static boolean isIdle(LoopStats stats) {
        return stats.timers() == 0 && stats.channelWaits() == 0 && stats.suspendedBodies() == 0;
    }

    /** Sees platform threads only: the JDK lists no virtual ones, so those are caught as leftover bodies. */
    private static void assertNoThreadNamed(String prefix) {
        eventually(() -> assertThat(liveThreads())
                .filteredOn(thread -> thread.getName().startsWith(prefix))
                .as("leftover threads")
                .isEmpty());
    }

    /** Unlike {@code getAllStackTraces}, this stops no thread. */
    private static List<Thread> liveThreads() {
        Thread[] threads = new Thread[2 * Thread.activeCount() + 16];
        return Arrays.asList(threads).subList(0, Thread.enumerate(threads));
    }

    private void assertNoReports() {
        List<Throwable> unexpected = takeReports();
        if (!unexpected.isEmpty()) {
            throw new AssertionError("unexpected reports: " + unexpected, unexpected.get(0));
        }
    }

    /** Polls only after a first failure, so a clean test pays nothing. */
    private static void eventually(ThrowingRunnable assertion) {
        try {
            assertion.run();
        } catch (Throwable notYet) {
            Patience.eventually().untilAsserted(assertion);
        }
    }

    private static <T> T callOn(EventLoop loop, Callable<T> code) throws Exception {
        FutureTask<T> task = new FutureTask<>(code);
        loop.execute(task);
        try {
            return task.get(PATIENCE_SECONDS, SECONDS);
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof Error error) {
                throw error;
            }
            throw failure.getCause() instanceof Exception exception ? exception : failure;
        }
    }
}
