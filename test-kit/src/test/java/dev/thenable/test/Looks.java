package dev.thenable.test;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** Lets the extension look at a test method only when that says so, and then quickly. A slow machine is so no hang. */
final class Looks implements Patience.Pause {
    private static final long HURRIED_NANOS = MILLISECONDS.toNanos(1);

    private volatile Resolver<Void> allTaken = Promise.resolver();
    private volatile int allowed;
    private volatile Duration passed = Duration.ZERO;

    /** The end of the test method, which is the first to be watched. On the watching threads, one after another. */
    private CountDownLatch testEnded;

    void allowAll() {
        allowed = Integer.MAX_VALUE;
    }

    /** Allows that many once the calling body is suspended, and fulfils with the last. */
    Promise<Void> allowWhileWaiting(int count) {
        allTaken = Promise.resolver();
        EventLoop.current().execute(() -> allowed = count);
        return allTaken.promise();
    }

    /** The time that the extension believes to have passed. */
    Duration passed() {
        return passed;
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate") // the test writes only while no look is allowed
    public boolean endsWithin(CountDownLatch ended, long nanos) throws InterruptedException {
        if (testEnded == null) {
            testEnded = ended;
        }
        while (!Patience.USUAL.pause().endsWithin(ended, HURRIED_NANOS)) {
            if (ended.equals(testEnded) && allowed > 0) {
                passed = passed.plusNanos(nanos);
                if (--allowed == 0) {
                    allTaken.resolve(null);
                }
                return false;
            }
        }
        return true;
    }
}
