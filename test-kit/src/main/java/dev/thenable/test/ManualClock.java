package dev.thenable.test;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.core.Pacer;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** Moves a loop's virtual clock only as far as somebody has asked, from one timer to the next (K2). Any thread. */
final class ManualClock implements Pacer {
    private final Loop loop;
    private final long patienceNanos;
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();

    /** On the loop only. */
    private long holdsSeen;

    /** @param patience how long offloaded work may keep a step of the clock waiting, in real time */
    ManualClock(Loop loop, Duration patience) {
        this.loop = loop;
        this.patienceNanos = patience.toNanos();
    }

    /** Fulfils when the loop is idle at that much later a time, with no work on other threads but what is stuck. */
    Promise<?> advance(long nanos) {
        return request(Math.min(Clock.saturatedSum(loop.nanoTime(), nanos), Clock.NEVER - 1), patienceNanos);
    }

    /** Fulfils when the loop is idle, whatever other threads are doing for it. */
    Promise<?> runReadyWork() {
        return request(loop.nanoTime(), 0);
    }

    void followRealTime() {
        loop.clock().followRealTime();
        loop.offer(() -> {}); // it may be asleep with no thought of its timers
    }

    /** Lets time jump by itself, so that cleanup which sleeps does not hold up the close. */
    void release() {
        loop.setPacer(null);
        requests.forEach(request -> request.reached.promise().cancel());
    }

    private Promise<?> request(long time, long patienceNanos) {
        Request request = new Request(time, patienceNanos);
        request.reached.onCancel(() -> requests.remove(request));
        requests.add(request);
        if (!loop.offer(() -> request.arrived = true)) {
            request.reached.promise().cancel();
        }
        return request.reached.promise();
    }

    @Override
    public boolean onIdle(Clock clock, boolean held) {
        long begun = loop.waits().holdsBegun();
        boolean newWork = begun != holdsSeen;
        holdsSeen = begun;
        Optional<Request> soonest = requests.stream()
                .filter(request -> request.arrived && request.mayGoOn(held, newWork))
                .min(Comparator.comparingLong(request -> request.time));
        soonest.ifPresent(request -> stepTowards(request, clock));
        return soonest.isPresent();
    }

    private void stepTowards(Request request, Clock clock) {
        long nextTimer = loop.timers().nextDeadline();
        clock.jumpTo(Math.min(nextTimer, request.time));
        if (nextTimer > request.time) {
            requests.remove(request);
            request.reached.resolve(true);
        }
    }

    private final class Request {
        final long time;
        final Resolver<Boolean> reached = Promise.resolver();
        private final long patienceNanos;

        /** Whether the tasks that were sent before it have run. On the loop only. */
        boolean arrived;

        /** When the offloaded work that it is waiting for counts as stuck. On the loop only. */
        private long stuckAt = Clock.NEVER;

        /** Only then does new work earn new patience, or an endless chain of work would stop the clock for good. */
        private boolean hasGivenUp;

        Request(long time, long patienceNanos) {
            this.time = time;
            this.patienceNanos = patienceNanos;
        }

        boolean mayGoOn(boolean held, boolean newWork) {
            if (!held || patienceNanos == 0) {
                stuckAt = Clock.NEVER;
                return true;
            }
            if (stuckAt == Clock.NEVER || (hasGivenUp && newWork)) {
                hasGivenUp = false;
                stuckAt = Clock.REAL.after(patienceNanos);
                CompletableFuture.delayedExecutor(patienceNanos, TimeUnit.NANOSECONDS, Runnable::run)
                        .execute(() -> loop.offer(() -> {}));
            } else {
                hasGivenUp = Clock.REAL.until(stuckAt) <= 0;
            }
            return hasGivenUp;
        }
    }
}
