package dev.thenable.test;

import static dev.thenable.loop.internal.support.Arguments.nanos;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.core.Loop;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;

/**
 * The event loop of one test, with a clock that moves only when the test says. {@link ThenableExtension} passes it to
 * a test, {@code @BeforeEach} or {@code @AfterEach} method that has a parameter of this type.
 *
 * <pre>{@code
 * @Test
 * void wakesOnTime(TestLoop time) {
 *     Promise<Void> nap = Promise.sleep(Duration.ofMinutes(20));
 *     time.advance(Duration.ofMinutes(19));
 *     assertEquals(Promise.State.PENDING, nap.state());
 *     time.advance(Duration.ofMinutes(1));
 *     assertFulfils(nap);
 * }
 * }</pre>
 *
 * <p>The methods that let the loop run wait as {@code await} does: they suspend the test or another body with a
 * thread, and block a thread that is on no loop. If the test is cancelled meanwhile, they throw
 * {@link CancellationException}.
 */
public final class TestLoop {
    private final EventLoop loop;
    private final ManualClock clock;
    private final Reports reports;

    TestLoop(EventLoop loop, ManualClock clock, Reports reports) {
        this.loop = loop;
        this.clock = clock;
        this.reports = reports;
    }

    /** {@return the loop that the test runs on} Its {@code nanoTime()} starts at zero. It is closed after the test. */
    public EventLoop loop() {
        return loop;
    }

    /**
     * Moves the clock on, and fires the timers that fall due on the way or at the end, each at its own time. Before
     * each step of the clock, and before this returns, the loop {@linkplain #runUntilIdle runs until it is idle}. So a
     * timer that is set on the way fires too, and no timeout overtakes {@code blocking} work unless that is stuck. The
     * quick way to see a timeout fire is a promise that nobody settles.
     *
     * <pre>{@code
     * @Test
     * void givesUp(TestLoop time) {
     *     Retry patiently = Retry.attempts(10).backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));
     *     Promise<String> reply = Promise.retry(patiently, () -> Promise.reject(new IOException("down")));
     *     time.advance(Duration.ofHours(1));
     *     assertRejects(IOException.class, reply);
     * }
     * }</pre>
     *
     * @throws IllegalArgumentException if the time is negative
     * @throws IllegalStateException in a plain handler, a task or a threadless body, or if the loop is closed
     */
    public void advance(Duration time) {
        long nanos = nanos(time, "time");
        if (time.isNegative()) {
            throw new IllegalArgumentException("time is " + time + ", but a clock can't go back. Pass zero or more.");
        }
        requireAbleToWait("advance()");
        clock.advance(nanos).join();
    }

    /**
     * Has the clock move by itself, as fast as real time, for the rest of the test. Use it where a real socket or another
     * thread decides when timers are set, so that the test can't know when to {@link #advance}. That still skips ahead.
     * From now on a slow machine can set off a timeout.
     *
     * <pre>{@code
     * @Test
     * void retriesUntilTheServerIsUp(TestLoop time) {
     *     time.followRealTime();
     *     Retry briskly = Retry.attempts(5).backoff(Duration.ofMillis(10), Duration.ofMillis(100));
     *     assertEquals("pong", assertFulfils(Promise.retry(briskly, () -> fetch(url))));
     * }
     * }</pre>
     */
    public void followRealTime() {
        clock.followRealTime();
    }

    /**
     * Lets the loop run until it has nothing to do, without moving the clock. That includes waiting for its
     * {@code blocking}, {@code compute} and file work, and for each {@link EventLoop#hold}. After two real seconds
     * such work counts as stuck, and is passed over. Sockets and other threads are not waited for: await their promises.
     *
     * @throws IllegalStateException in a plain handler, a task or a threadless body, or if the loop is closed
     */
    public void runUntilIdle() {
        requireAbleToWait("runUntilIdle()");
        clock.advance(0).join();
    }

    /**
     * Runs what is ready to run, and returns the errors that have been reported since the last call, oldest first.
     * They no longer fail the test. A rejection that nobody has handled by now is among them, as an
     * {@link dev.thenable.promise.UnhandledRejectionException}. So are the reports of the shared loop, where
     * {@link ThenableExtension} watches it. Error handlers that the program has set get each report as well.
     *
     * @throws IllegalStateException in a plain handler, a task or a threadless body
     */
    public List<Throwable> takeReports() {
        requireThread("takeReports()");
        if (isOpen()) {
            clock.runReadyWork().join();
        }
        return reports.take().stream().map(Reports.Report::error).toList();
    }

    private boolean isOpen() {
        return !Loop.behind(loop).hasCancelledWork();
    }

    private void requireAbleToWait(String call) {
        requireThread(call);
        if (!isOpen()) {
            throw new IllegalStateException(
                    call + " was called on " + loop + ", which is closed. Use the TestLoop of the running test.");
        }
    }

    private static void requireThread(String call) {
        if (Loop.here() != null && TestBody.currentThread() == null) {
            throw new IllegalStateException(call + " was called in a handler, a task or a threadless body, which"
                    + " can't wait for the loop. Call it from the test method.");
        }
    }
}
