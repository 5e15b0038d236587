package dev.thenable.test;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.body.LiveBody;
import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.promise.Promise;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;

/** One test's loop, from before its first {@code @BeforeEach} method to its close. For JUnit's threads. */
final class TestRun {
    private static final AtomicInteger LOOP_IDS = new AtomicInteger();
    private static final long NANOS_BETWEEN_LOOKS = Duration.ofMillis(20).toNanos();

    private final Patience patience;
    private final EventLoop loop;
    private final Loop core;
    private final ManualClock clock;
    private final Reports reports;
    private final TestLoop testLoop;
    private volatile boolean stuck;

    TestRun(Patience patience, boolean ownsSharedLoop) {
        this.patience = patience;
        this.loop = EventLoop.builder()
                .name("thenable-test-" + LOOP_IDS.incrementAndGet())
                .virtualTime()
                .stallThreshold(Duration.ofDays(1))
                .build();
        this.core = Loop.behind(loop);
        this.clock = new ManualClock(core, patience.grace());
        this.reports = new Reports(core, patience.limit(), ownsSharedLoop);
        this.testLoop = new TestLoop(loop, clock, reports);
        core.setPacer(clock);
    }

    TestLoop testLoop() {
        return testLoop;
    }

    /** Runs a method as a body. If the loop is past use, {@code @AfterEach} methods must still release what they can. */
    <T> T call(Invocation<T> method) throws Throwable {
        if (core.isEnding()) {
            close(); // or the method would run beside the loop's last code
        }
        if (!isUsable()) {
            return method.proceed();
        }
        TestBody body = new TestBody(loop, patience);
        try {
            return body.call(method);
        } finally {
            if (body.isStuck()) {
                stuck = true;
            }
        }
    }

    /** Closes the loop, and throws if the test has left something (K1). One that has failed is bound to leave work. */
    void finish(boolean passed) throws InterruptedException {
        Leftovers leftovers = new Leftovers();
        try {
            if (passed && isUsable()) {
                findWork(leftovers);
            }
        } finally {
            try {
                close();
                reports.take().forEach(leftovers::addReport);
            } finally {
                reports.stopWatching();
            }
        }
        leftovers.failIfAny();
    }

    private boolean isUsable() {
        return !stuck && !core.isEnding();
    }

    private void findWork(Leftovers leftovers) throws InterruptedException {
        if (!settlesWithin(patience.limit(), clock.runReadyWork())) {
            stuck = true;
            leftovers.addWork("code that keeps its loop busy or blocked", loop.dump());
            return;
        }
        // Work that has just been cancelled needs a moment to return.
        boolean offloaded = core.waits().holds() > 0
                && (!settlesWithin(patience.limit(), clock.advance(0))
                        || core.waits().holds() > 0);
        // Work that ended since the loop was idle may have sent an outcome.
        settlesWithin(patience.limit(), clock.runReadyWork());
        if (core.isEnding()) {
            return; // the test's own close ends all of it
        }
        if (offloaded) {
            leftovers.addWork("offloaded work (blocking, compute, a file or a hold)", loop.dump());
        }
        long bodies = core.waits().snapshot(kind -> true).stream()
                .filter(LiveBody.class::isInstance)
                .count();
        if (bodies > 0) {
            leftovers.addWork(bodies == 1 ? "1 body" : bodies + " bodies", loop.dump());
        }
        int timers = loop.stats().timers();
        if (timers > 0) {
            leftovers.addWork(timers == 1 ? "1 timer" : timers + " timers", loop.dump());
        }
    }

    /**
     * Also true once the loop is closing, as it may then never be idle again. The exported future needs no loop to
     * complete, so a stuck shared loop does not hold this up.
     */
    private boolean settlesWithin(Duration limit, Promise<?> promise) throws InterruptedException {
        var settled = new CountDownLatch(1);
        var unused = promise.toCompletableFuture().whenComplete((value, error) -> settled.countDown());
        long deadline = Clock.REAL.after(limit.toNanos());
        while (!settled.await(NANOS_BETWEEN_LOOKS, NANOSECONDS) && !core.isEnding()) {
            if (Clock.REAL.until(deadline) <= 0) {
                return false;
            }
        }
        return true;
    }

    /** On a thread of its own, since a handler that blocks for good would keep the close from returning. */
    private void close() throws InterruptedException {
        core.beginClosing(); // first, so that no leftover timer fires
        clock.release();
        Thread closer = new Thread(loop::close, "thenable-test-closer");
        closer.setDaemon(true);
        closer.start();
        NANOSECONDS.timedJoin(closer, (stuck ? patience.grace() : patience.limit()).toNanos());
    }
}
