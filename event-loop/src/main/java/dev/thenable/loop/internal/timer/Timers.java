package dev.thenable.loop.internal.timer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.queue.Mailbox;
import dev.thenable.loop.internal.support.Clock;
import dev.thenable.loop.internal.support.Tally;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A loop's timers (O4). Other threads reach them through tasks. */
public final class Timers {
    private static final AtomicIntegerFieldUpdater<Timers> ONE_SHOTS =
            AtomicIntegerFieldUpdater.newUpdater(Timers.class, "oneShots");
    private static final AtomicIntegerFieldUpdater<Timers> BACKGROUND =
            AtomicIntegerFieldUpdater.newUpdater(Timers.class, "background");

    private final Mailbox loop;
    private final Clock clock;
    private final TimerQueue queue = new TimerQueue();
    private volatile int oneShots;
    private volatile int background;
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
        if (timer.period == 0 && !timer.isDaemon()) {
            ONE_SHOTS.addAndGet(this, change);
        } else {
            BACKGROUND.addAndGet(this, change);
        }
    }

    public int size() {
        return oneShots + background;
    }

    /** Leaves out daemons, and intervals, which never finish. */
    public boolean hasOneShots() {
        return oneShots > 0;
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

    /** A line for each kind of timer, the most numerous first, and then the soonest. Any thread. */
    public List<String> describe() {
        long now = clock.now();
        Map<String, LongSummaryStatistics> kinds = new HashMap<>();
        for (Timer timer : queue.snapshot()) {
            if (timer.isLive()) {
                kinds.computeIfAbsent(timer.describe(), what -> new LongSummaryStatistics())
                        .accept(NANOSECONDS.toMillis(timer.deadline - now));
            }
        }
        Tally<String> lines = new Tally<>();
        kinds.entrySet().stream()
                .sorted(Comparator.comparingLong(kind -> kind.getValue().getMin()))
                .forEachOrdered(kind -> {
                    LongSummaryStatistics due = kind.getValue();
                    String last = due.getMax() == due.getMin() ? "" : " to " + due.getMax() + " ms";
                    lines.add(kind.getKey() + ", due in " + due.getMin() + " ms" + last, due.getCount());
                });
        return lines.lines("other timers");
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
