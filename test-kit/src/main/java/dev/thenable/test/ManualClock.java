package dev.thenable.test;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.core.Pacer;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.util.Comparator;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Moves a loop's virtual clock only as far as somebody has asked, from one timer to the next (K2). Any thread. */
final class ManualClock implements Pacer {
    private record Request(long time, boolean waitsForOffloadedWork, Resolver<Boolean> reached) {}

    private final Loop loop;
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();

    ManualClock(Loop loop) {
        this.loop = loop;
    }

    /** Fulfils when the loop is idle at that much later a time, with no work on other threads. */
    Promise<?> advance(long nanos) {
        return request(Math.min(Clock.saturatedSum(loop.nanoTime(), nanos), Clock.NEVER - 1), true);
    }

    /** Fulfils when the loop is idle, whatever other threads are doing for it. */
    Promise<?> runReadyWork() {
        return request(loop.nanoTime(), false);
    }

    /** Lets time jump by itself, so that cleanup which sleeps does not hold up the close. */
    void release() {
        loop.setPacer(null);
        requests.forEach(request -> request.reached().promise().cancel());
    }

    private Promise<?> request(long time, boolean waitsForOffloadedWork) {
        Request request = new Request(time, waitsForOffloadedWork, Promise.resolver());
        request.reached().onCancel(() -> requests.remove(request));
        requests.add(request);
        if (!loop.offer(() -> {})) { // the task wakes it
            request.reached().promise().cancel();
        }
        return request.reached().promise();
    }

    @Override
    public boolean onIdle(Clock clock, boolean held) {
        Optional<Request> soonest = requests.stream()
                .filter(request -> !(held && request.waitsForOffloadedWork()))
                .min(Comparator.comparingLong(Request::time));
        soonest.ifPresent(request -> stepTowards(request, clock));
        return soonest.isPresent();
    }

    private void stepTowards(Request request, Clock clock) {
        long nextTimer = loop.timers().nextDeadline();
        clock.jumpTo(Math.min(nextTimer, request.time()));
        if (nextTimer > request.time()) {
            requests.remove(request);
            request.reached().resolve(true);
        }
    }
}
