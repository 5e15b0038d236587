package dev.thenable.promise.internal.operator;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.timer.Timer;
import dev.thenable.promise.internal.kernel.Cancellation;
import dev.thenable.promise.internal.kernel.Cell;
import dev.thenable.promise.internal.kernel.Outcomes;
import org.jspecify.annotations.Nullable;

/** A promise that a timer fulfils. */
public final class Sleep extends Cell<@Nullable Void> {
    /** Null once settled. */
    private @Nullable Timer timer;

    private Sleep(Loop loop) {
        super(loop);
    }

    public static Sleep start(Loop loop, long delayNanos) {
        return start(loop, delayNanos, false);
    }

    /** One that a graceful close does not wait for. */
    static Sleep asDaemon(Loop loop, long delayNanos) {
        return start(loop, delayNanos, true);
    }

    private static Sleep start(Loop loop, long delayNanos, boolean daemon) {

        Sleep sleep = new Sleep(loop);
        Timer timer = new Timer(loop.timers(), 0) {
            @Override
            protected void fire() {
                sleep.timer = null;
                sleep.settle(Outcomes.NULL);
            }

            @Override
            protected String purpose() {
                return daemon ? "pause of repeat" : "sleep";
            }

            @Override
            protected boolean isDaemon() {
                return daemon;
            }

            @Override
            protected void dropped() {
                Cancellation.cancelForClosedLoop(sleep);
            }
        };
        sleep.timer = timer;
        timer.start(delayNanos);
        return sleep;
    }

    @Override
    protected void passTo(Owner cleanup) {
        Timer running = timer;
        if (running != null) {
            running.passTo(cleanup);
        }
    }

    @Override
    protected void stop(Cancellation walk, Owner stopped) {
        Timer running = timer;
        timer = null;
        if (running != null) {
            running.cancel();
        }
    }
}
