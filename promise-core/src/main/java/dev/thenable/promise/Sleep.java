package dev.thenable.promise;

import dev.thenable.loop.internal.Loop;
import dev.thenable.loop.internal.Timer;
import org.jspecify.annotations.Nullable;

/** A promise that a timer fulfils. */
final class Sleep extends Cell<@Nullable Void> {
    /** Null once settled. */
    private @Nullable Timer timer;

    private Sleep(Loop loop) {
        super(loop);
    }

    static Sleep start(Loop loop, long delayNanos) {
        Sleep sleep = new Sleep(loop);
        Timer timer = new Timer(loop, 0) {
            @Override
            protected void fire() {
                sleep.timer = null;
                sleep.settle(Outcomes.NULL);
            }

            @Override
            protected String describe() {
                return "sleep";
            }

            @Override
            protected boolean servesCleanup() {
                return Cleanups.waitFor(sleep);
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
    void stop(Cancellation walk, Ending ending) {
        Timer running = timer;
        timer = null;
        if (running != null) {
            running.cancel();
        }
    }
}
