package dev.thenable.loop.internal.timer;

import dev.thenable.loop.internal.queue.Mailbox;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.wait.Registry;
import org.jspecify.annotations.Nullable;

/** A loop's timers. Other threads reach them through tasks. */
public final class Timers {

    private final Mailbox loop;
    final Clock clock;
    final Registry waits;
    private final TimerQueue queue = new TimerQueue();

    private long nextSequence;

    public Timers(Mailbox loop, Clock clock, Registry waits) {
        this.waits = waits;
        this.loop = loop;
        this.clock = clock;
    }

    /** Any thread. */
    void start(Timer timer) {

        if (loop.inLoop()) {
            enqueue(timer);
        } else if (!loop.offerNewWork(() -> enqueue(timer))) {
            timer.cutShort();
        }
    }

    /** Any thread. A closed loop has no queue left to clean. */
    void discard(Timer timer) {
        if (loop.inLoop()) {
            queue.remove(timer);
        } else {
            loop.offer(() -> queue.remove(timer));
        }
    }

    public boolean isEmpty() {
        return queue.first() == null;
    }

    public long nextDeadline() {
        Timer first = queue.first();
        return first == null ? Clock.NEVER : first.deadline;
    }

    /** How overdue the first timer is. Any thread: it reads without a fence, as it only samples. */
    public long lagNanos() {
        long now = clock.now();
        return Math.max(0, now - nextDeadline());
    }

    /** Tells the timers set so far from later ones. */
    public long mark() {
        return nextSequence;
    }

    /** Takes the next timer that was set before the mark and is due at the given time. */
    public @Nullable Timer pollDue(long now, long mark) {
        Timer first = queue.first();
        if (first == null || first.deadline > now || first.sequence >= mark) {
            return null;
        }
        queue.remove(first);
        return first;
    }

    public void fire(Timer timer) {
        if (timer.period == 0) {
            if (timer.retire()) {
                timer.fire();
            }
        } else if (timer.isLive()) {
            try {
                timer.fire();
            } finally {
                repeat(timer);
            }
        }
    }

    private void repeat(Timer timer) {
        long now = clock.now();
        long lastBeat = now - (now - timer.deadline) % timer.period;
        timer.deadline = Clock.saturatedSum(lastBeat, timer.period);
        enqueue(timer);
    }

    private void enqueue(Timer timer) {
        if (timer.isLive()) {
            timer.sequence = nextSequence++;
            queue.add(timer);
        }
    }
}
