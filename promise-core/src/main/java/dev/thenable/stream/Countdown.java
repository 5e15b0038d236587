package dev.thenable.stream;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A time limit that an operator starts again and again, and that needs a timer only while the operator waits. */
final class Countdown {
    private final long limitNanos;
    private final Bell bell;
    private long startedAt;
    private @Nullable Watch timer;

    Countdown(Duration limit, Bell bell) {
        this.limitNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(limit));
        this.bell = bell;
    }

    /** A timer that is set already rings too soon, and {@link #arm} then sets another. */
    void restart() {
        startedAt = EventLoop.current().nanoTime();
    }

    /** Throws if closing has cancelled the timer. */
    boolean isOver() throws Throwable {
        if (timer != null && Stage.isReady(timer.promise)) {
            timer = null;
        }
        return nanosLeft() <= 0;
    }

    void arm() {
        if (timer == null) {
            timer = new Watch(Promise.sleep(Duration.ofNanos(nanosLeft())), (slept, error) -> bell.ring());
        }
    }

    void disarm() {
        if (timer != null) {
            timer.stop();
            timer = null;
        }
    }

    private long nanosLeft() {
        return limitNanos - Math.max(0, EventLoop.current().nanoTime() - startedAt);
    }
}
