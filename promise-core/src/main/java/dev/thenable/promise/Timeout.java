package dev.thenable.promise;

import dev.thenable.loop.internal.Job;
import dev.thenable.loop.internal.Loop;
import dev.thenable.loop.internal.Timer;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Follows its source, or gives up on it at a deadline (C6). */
final class Timeout<T extends @Nullable Object> extends Follower<T> {
    /** Null once it has no more use. Any thread may clear it. */
    private @Nullable Timer timer;

    private Timeout(Loop loop) {
        super(loop);
    }

    static <T extends @Nullable Object> Promise<T> on(Cell<T> source, long limitNanos) {
        Timeout<T> timeout = new Timeout<>(Loop.current());
        if (!source.isPending()) {
            source.attach(timeout);
            return timeout;
        }
        Timer deadline = timeout.new Deadline(limitNanos);
        timeout.timer = deadline;
        source.attach(timeout);
        deadline.start(limitNanos);
        if (!timeout.isPending()) {
            deadline.cancel(); // the loop was done before this thread had started the timer
        }
        return timeout;
    }

    @Override
    @Nullable
    Job react(Cell<?> settled, Loop here) {
        Job next = passOn(settled, here);
        cancelTimer();
        return next;
    }

    @Override
    void stop(Cancellation walk, Ending ending) {
        cancelTimer();
        walk.withdraw(this, ending);
    }

    private void cancelTimer() {
        Timer running = timer;
        timer = null;
        if (running != null) {
            running.cancel();
        }
    }

    private final class Deadline extends Timer {
        private final long limitNanos;

        Deadline(long limitNanos) {
            super(loop(), 0);
            this.limitNanos = limitNanos;
        }

        /** A source that has settled can't be withdrawn from, and wins. */
        @Override
        protected void fire() {
            timer = null;
            if (Cancellation.withdrawNow(Timeout.this, null)) {
                var error = new TimeoutException("No result within " + Duration.ofNanos(limitNanos));
                // So that cleanup which waits for nothing has run before this promise's handlers do.
                loop().scheduleAfterMicrotasks(Job.of(() -> settle(new Failure(error))));
            }
        }

        @Override
        protected String describe() {
            return "timeout of " + Duration.ofNanos(limitNanos);
        }

        @Override
        protected boolean servesCleanup() {
            return Cleanups.waitFor(Timeout.this);
        }

        @Override
        protected void dropped() {
            Cancellation.cancelForClosedLoop(Timeout.this);
        }
    }
}
