package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.core.HostedRunner.Request;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Threads;
import java.lang.ref.WeakReference;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * How a thread waits for a hosted loop to close. An executor does not say which threads are its own, so the closer may
 * itself be what keeps the host from the loop's last turns. It waits only while the host begins them (H4).
 */
final class HostedCloseWait {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long MILLIS_BETWEEN_LOOKS = 50;

    /** The last turn that this thread gave up waiting for. While that has not begun, nor will another of its host. */
    private static final ThreadLocal<@Nullable WeakReference<Request>> UNSERVED = new ThreadLocal<>();

    private HostedCloseWait() {}

    /** So that closing many loops of one host takes one wait, and not one each. */
    static boolean gaveUpOn(Executor host) {
        WeakReference<Request> last = UNSERVED.get();
        Request unserved = last == null ? null : last.get();
        return unserved != null && unserved.isQueuedOn(host) && !Threads.hasTerminated(host);
    }

    /** Waits through interrupts, and keeps the flag. */
    static void waitWhileServed(HostedRunner runner) {
        Request last = null;
        for (long patience = Clock.NEVER; !runner.hasEnded(); ) {
            runner.rescueQueuedTurn();
            Request queued = runner.queuedTurn();
            if (queued != last) {
                last = queued;
                patience = Clock.REAL.after(PATIENCE_NANOS);
            } else if (queued != null && Clock.REAL.until(patience) <= 0) {
                UNSERVED.set(new WeakReference<>(queued));
                break;
            }
            Threads.waitThroughInterrupts(() -> runner.waitForEnd(MILLIS_BETWEEN_LOOKS));
        }
    }
}
