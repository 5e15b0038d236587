package dev.thenable.loop.internal.core;

import dev.thenable.loop.internal.channel.ChannelWaits;
import dev.thenable.loop.internal.queue.Inbox;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Fields;
import dev.thenable.loop.internal.support.Threads;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * Puts an idle loop to sleep and wakes it. The loop announces that it sleeps and then looks for work; a sender adds
 * work and then looks for the announcement. So one of them always sees the other.
 */
final class Sleeper {
    private static final VarHandle ASLEEP =
            Fields.handle(MethodHandles.lookup(), Sleeper.class, "asleep", boolean.class);

    private final Thread thread;
    private final Inbox inbox;
    private final ChannelWaits channels;
    private volatile boolean asleep;
    private volatile boolean nudged;

    Sleeper(Thread thread, Inbox inbox, ChannelWaits channels) {
        this.thread = thread;
        this.inbox = inbox;
        this.channels = channels;
    }

    /** On the loop's thread. Returns early for a task, a nudge or a channel. */
    void sleep(long nanos) {
        asleep = true;
        if (!nudged && inbox.size() == 0) {
            Threads.clearInterrupt();
            if (channels.isOpen()) {
                channels.select(nanos);
            } else if (nanos == Clock.NEVER) {
                LockSupport.park(this);
            } else {
                LockSupport.parkNanos(this, nanos);
            }
        }
        asleep = false;
        nudged = false;
    }

    boolean isAsleep() {
        return asleep;
    }

    /** After adding a task. Waking is a system call, so only a sleeping loop gets one. */
    void wake() {
        if (asleep && ASLEEP.compareAndSet(this, true, false)) {
            if (channels.isOpen()) {
                channels.wake();
            } else {
                LockSupport.unpark(thread);
            }
        }
    }

    /** After changing anything else that decides whether, or how long, the loop sleeps. */
    void nudge() {
        nudged = true;
        wake();
    }
}
