package dev.thenable.stream.internal.operator;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.internal.support.Arguments;
import dev.thenable.promise.Promise;
import dev.thenable.stream.internal.pipeline.Awaited;
import dev.thenable.stream.internal.pipeline.Poll;
import dev.thenable.stream.internal.pipeline.Stage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A time limit that an operator starts again and again, and that needs a timer only while the operator waits. */
final class Countdown {
    private final long limitNanos;
    private final Stage operator;
    private long startedAt;
    private @Nullable Awaited timer;

    Countdown(Duration limit, Stage operator) {
        this.limitNanos = Arguments.nanos(limit, "limit");
        this.operator = operator;
    }

    /** A timer that is set already rings too soon, and {@link #arm} then sets another. */
    void restart() {
        startedAt = EventLoop.current().nanoTime();
    }

    /** Throws if closing has cancelled the timer. */
    boolean isOver(Poll poll) throws Throwable {
        if (timer != null && !timer.isPending()) {
            var unused = timer.take(poll);
            timer = null;
        }
        return nanosLeft() <= 0;
    }

    void arm() {
        if (timer == null) {
            timer = new Awaited(Promise.sleep(Duration.ofNanos(nanosLeft())), slept -> operator.wake());
        }
    }

    void disarm() {
        if (timer != null) {
            timer.withdraw();
            timer = null;
        }
    }

    private long nanosLeft() {
        return limitNanos - Math.max(0, EventLoop.current().nanoTime() - startedAt);
    }
}
