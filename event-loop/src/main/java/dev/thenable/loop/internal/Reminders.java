package dev.thenable.loop.internal;

import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Checks that run one real second later, or at closing, and are no timers to anything else (E3). Any thread. */
public final class Reminders {
    private static final long DELAY = TimeUnit.SECONDS.toNanos(1);
    private static final int MIN_PURGE_SIZE = 64;

    /** A check that is usually made needless before it falls due. */
    public interface Reminder {
        boolean isNeeded();

        void remind(Loop owner);
    }

    private record Entry(Reminder reminder, Loop owner, long deadline) {}

    private final Loop loop;
    private ArrayDeque<Entry> entries = new ArrayDeque<>();
    private int purgeSize = MIN_PURGE_SIZE;
    private boolean closed;
    private volatile long nextDeadline = Clock.NEVER;

    Reminders(Loop loop) {
        this.loop = loop;
    }

    public void add(Reminder reminder) {
        if (!tryAdd(reminder, loop)) {
            Loop.shared().reminders().tryAdd(reminder, loop);
        }
    }

    private synchronized boolean tryAdd(Reminder reminder, Loop owner) {
        if (closed) {
            return false;
        }
        if (entries.size() >= purgeSize) {
            entries.removeIf(entry -> !entry.reminder.isNeeded());
            purgeSize = Math.max(MIN_PURGE_SIZE, entries.size() * 2);
        }
        long deadline = Clock.REAL.after(DELAY);
        entries.add(new Entry(reminder, owner, deadline));
        if (nextDeadline == Clock.NEVER) {
            nextDeadline = deadline;
            loop.nudge();
        }
        return true;
    }

    long nanosUntilNext() {
        return Clock.REAL.until(nextDeadline);
    }

    void runDue() {
        if (nanosUntilNext() <= 0) {
            runUpTo(Clock.REAL.now());
        }
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        runUpTo(Clock.NEVER);
    }

    private void runUpTo(long time) {
        for (Entry entry; (entry = poll(time)) != null; ) {
            if (entry.reminder.isNeeded()) {
                entry.reminder.remind(entry.owner);
            }
        }
    }

    private synchronized @Nullable Entry poll(long time) {
        Entry first = entries.peek();
        if (first == null) {
            entries = new ArrayDeque<>(); // a burst leaves no large array behind
            purgeSize = MIN_PURGE_SIZE;
        }
        nextDeadline = first == null ? Clock.NEVER : first.deadline;
        return first == null || first.deadline > time ? null : entries.poll();
    }
}
