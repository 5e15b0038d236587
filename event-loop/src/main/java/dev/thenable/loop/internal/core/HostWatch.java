package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.support.HeapRoom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/** Looks at a hosted loop while it is not idle, for a stall (E5) or a turn that its host has dropped or refused (H5). */
final class HostWatch {
    /** However long a stall may be, a dropped turn is found this soon. */
    private static final long MAX_NANOS_BETWEEN_LOOKS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final AtomicIntegerFieldUpdater<HostWatch> SCHEDULED =
            AtomicIntegerFieldUpdater.newUpdater(HostWatch.class, "scheduled");

    private final HostedRunner runner;
    private final StallCheck stalls;

    /** The watch clears this and then looks for a turn; the runner asks for a turn and then looks at this. */
    private volatile int scheduled;

    /** On the watchdog's thread only. */
    private long looks;

    HostWatch(HostedRunner runner, StallCheck stalls) {
        this.runner = runner;
        this.stalls = stalls;
    }

    /** Any thread, once the loop has stopped being idle. Never throws, since the caller has a turn to hand on. */
    void begin() {
        if (scheduled == 0 && SCHEDULED.compareAndSet(this, 0, 1) && !scheduleLook()) {
            scheduled = 0;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // it ends by itself
    private boolean scheduleLook() {
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                HostServices.WATCHDOG.schedule(this::look, nanosBetweenLooks(), TimeUnit.NANOSECONDS);
                return true;
            } catch (Throwable noRoom) {
                HeapRoom.makeRoomFor(noRoom);
            }
        }
        return false;
    }

    private long nanosBetweenLooks() {
        return stalls.nanosBetweenSamples() / looksPerSample() + 1;
    }

    private long looksPerSample() {
        return stalls.nanosBetweenSamples() / MAX_NANOS_BETWEEN_LOOKS + 1;
    }

    private void look() {
        try {
            HeapRoom.keepReserve();
            runner.reportRefusalOlderThan(stalls.thresholdNanos());
            runner.rescueQueuedTurn();
            if (++looks % looksPerSample() == 0) {
                stalls.sample(!runner.isRunning());
            }
        } finally {
            scheduled = 0;
            if (!runner.isIdle() && !runner.hasEnded()) {
                begin();
            }
        }
    }
}
