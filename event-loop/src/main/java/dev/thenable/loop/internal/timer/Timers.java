package dev.thenable.loop.internal.timer;

import static java.time.Duration.ofNanos;

import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.queue.Mailbox;
import dev.thenable.loop.internal.support.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A loop's timers (O4). Other threads reach them through tasks. */
public final class Timers {
    private final Mailbox loop;
    private final Clock clock;
    private final TimerQueue queue = new TimerQueue();
    private final AtomicInteger oneShots = new AtomicInteger();
    private final AtomicInteger background = new AtomicInteger();
    private long nextSequence;

    public Timers(Mailbox loop, Clock clock) {
        this.loop = loop;
        this.clock = clock;
    }

    /** Any thread. */
    void start(Timer timer, long delayNanos) {
        timer.deadline = clock.after(delayNanos);
        timer.lane = TimerQueue.laneOf(delayNanos);
        count(timer, 1);
        if (loop.inLoop()) {
            enqueue(timer);
        } else if (!loop.offerNewWork(() -> enqueue(timer))) {
            drop(timer);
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

    void count(Timer timer, int change) {
        (timer.period == 0 && !timer.isDaemon() ? oneShots : background).addAndGet(change);
    }

    public int size() {
        return oneShots.get() + background.get();
    }

    /** Leaves out daemons, and intervals, which never finish. */
    public boolean hasOneShots() {
        return oneShots.get() > 0;
    }

    public boolean isEmpty() {
        return queue.first() == null;
    }

    public long nextDeadline() {
        Timer first = queue.first();
        return first == null ? Clock.NEVER : first.deadline;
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

    /** Any thread. */
    public List<String> describe() {
        record Due(Duration in, String what) {}
        return queue.snapshot().stream()
                .filter(Timer::isLive)
                .map(timer -> new Due(ofNanos(clock.until(timer.deadline)), timer.describe()))
                .sorted(Comparator.comparing(Due::in))
                .map(due -> due.what + ", due in " + due.in.toMillis() + " ms")
                .toList();
    }

    /** Drops every timer, but those whose owners pass the test. */
    public void dropUnless(Predicate<Owner> spare) {
        List<Timer> spared = new ArrayList<>();
        for (Timer timer; (timer = queue.first()) != null; ) {
            queue.remove(timer);
            if (spare.test(timer.owner)) {
                spared.add(timer);
            } else {
                drop(timer);
            }
        }
        spared.forEach(this::enqueue);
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

    private static void drop(Timer timer) {
        if (timer.retire()) {
            timer.dropped();
        }
    }
}
