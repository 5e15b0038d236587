package dev.thenable.bench;

import java.util.concurrent.Executor;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;

/** An operation is the time from sending a task to a sleeping loop until it has run. */
public class WakeUp extends ForeignTasks {
    private static final long TIME_TO_FALL_ASLEEP_NANOS = 300_000;

    private volatile boolean ran;

    @Setup(Level.Invocation)
    public void letTheLoopFallAsleep() {
        ran = false;
        for (long start = System.nanoTime(); System.nanoTime() - start < TIME_TO_FALL_ASLEEP_NANOS; ) {
            Thread.onSpinWait();
        }
    }

    @Override
    void sendTo(Executor loop) {
        loop.execute(() -> ran = true);
        while (!ran) {
            Thread.onSpinWait();
        }
    }
}
