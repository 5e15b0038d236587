package dev.thenable.promise;

import static dev.thenable.testing.Patience.PATIENCE;

import dev.thenable.loop.EventLoop;
import dev.thenable.stream.AsyncQueue;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** What a random program runs in: a loop, a clock, other threads, and a queue that all its parts share. */
final class ProgramWorld {
    private static final Executor THREADS = Executors.newCachedThreadPool(ProgramWorld::daemon);

    private static final ScheduledExecutorService LATER =
            Executors.newSingleThreadScheduledExecutor(ProgramWorld::daemon);

    static final EventLoop OTHER_LOOP =
            EventLoop.builder().host(THREADS).stallThreshold(PATIENCE).build();

    final Ledger ledger = new Ledger();
    final AsyncQueue<Ledger.Item> queue = AsyncQueue.unbounded();
    final EventLoop loop;

    /** What a millisecond of the program's text takes. */
    private final Duration tick;

    private final AtomicInteger outsiders = new AtomicInteger();

    ProgramWorld(EventLoop loop, Duration tick) {
        this.loop = loop;
        this.tick = tick;
        loop.setErrorHandler(ledger::reported);
    }

    private static Thread daemon(Runnable task) {
        var thread = new Thread(task, "outsider");
        thread.setDaemon(true);
        return thread;
    }

    /** Runs the action on another thread after a real time. The loop is told nothing of it. */
    void unannounced(Duration delay, Runnable action) {
        outsiders.incrementAndGet();
        var unused = LATER.schedule(
                () -> {
                    try {
                        action.run();
                    } catch (RuntimeException | Error error) {
                        ledger.fault("another thread got " + error);
                    } finally {
                        outsiders.decrementAndGet();
                    }
                },
                delay.toNanos(),
                TimeUnit.NANOSECONDS);
    }

    Duration time(int millis) {
        return tick.multipliedBy(millis);
    }

    Promise<Void> pause(int millis) {
        return Promise.sleep(time(millis));
    }

    /** Like a callback from outside, this comes even if the loop closes first. */
    void after(int millis, Runnable action) {
        pause(millis).onSettled((slept, closed) -> action.run());
    }

    /** Returns as the action begins, so that it races with the caller's next step. Virtual time waits for it. */
    @SuppressWarnings("ThreadPriorityCheck") // a wait that parks would let the action finish first
    void onAnotherThread(Runnable action) {
        var hold = loop.hold();
        var begun = new AtomicBoolean();
        outsiders.incrementAndGet();
        THREADS.execute(() -> {
            try {
                begun.set(true);
                action.run();
            } catch (RuntimeException | Error error) {
                ledger.fault("another thread got " + error);
            } finally {
                hold.cancel();
                outsiders.decrementAndGet();
            }
        });
        while (!begun.get()) {
            Thread.yield();
        }
    }

    /** Nothing waits for a thread that a timeout gave up on (C6), and nor does closing. */
    boolean threadsAreDone() {
        return outsiders.get() == 0 && loop.stats().holds() == 0;
    }
}
