package dev.thenable.loop.internal.report;

import static dev.thenable.loop.internal.support.Fields.present;

import dev.thenable.loop.internal.support.Clock;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks that a loop makes after some real time, and that are no timers to anything else (E3, C8). Any thread. */
public final class LaterChecks {
    private static final int MIN_PURGE_SIZE = 64;

    /** A check that is usually made needless before it falls due. */
    public interface Check {
        /** Called under a lock, on any thread. */
        boolean isNeeded();

        void run(ErrorReporter errors);

        /** Whether it runs at once when its loop closes or the JVM exits. Otherwise the shared loop takes it over. */
        default boolean runsEarly() {
            return false;
        }
    }

    private record Entry(Check check, ErrorReporter errors, long deadline, long sequence) implements Comparable<Entry> {
        @Override
        public int compareTo(Entry other) {
            return deadline != other.deadline
                    ? Long.compare(deadline, other.deadline)
                    : Long.compare(sequence, other.sequence);
        }
    }

    private final ErrorReporter errors;
    private final Runnable wakeLoop;
    private final Supplier<LaterChecks> ofSharedLoop;
    private final Runnable atExit = this::runEarly;

    // Guarded by this. There is no queue while there are no entries, so a burst leaves no large array behind.
    private @Nullable PriorityQueue<Entry> entries;
    private int purgeSize = MIN_PURGE_SIZE;
    private long entered;
    private boolean hooked;
    private boolean closed;

    private volatile long nextDeadline = Clock.NEVER;

    public LaterChecks(ErrorReporter errors, Runnable wakeLoop, Supplier<LaterChecks> ofSharedLoop) {
        this.errors = errors;
        this.wakeLoop = wakeLoop;
        this.ofSharedLoop = ofSharedLoop;
    }

    public void add(Check check, long delayNanos) {
        long deadline = Clock.REAL.after(delayNanos);
        if (!tryAdd(check, errors, deadline)) {
            ofSharedLoop.get().tryAdd(check, errors, deadline);
        }
    }

    /** Wakes the loop outside the lock, since that may call its host. */
    private boolean tryAdd(Check check, ErrorReporter reportTo, long deadline) {
        boolean added = enter(check, reportTo, deadline);
        if (added && nextDeadline == deadline) {
            wakeLoop.run();
        }
        return added;
    }

    private synchronized boolean enter(Check check, ErrorReporter reportTo, long deadline) {
        if (closed) {
            return false;
        }
        if (entries == null) {
            entries = new PriorityQueue<>();
        } else if (entries.size() >= purgeSize) {
            entries.removeIf(entry -> !entry.check.isNeeded());
            purgeSize = Math.max(MIN_PURGE_SIZE, entries.size() * 2);
        }
        entries.add(new Entry(check, reportTo, deadline, entered++));
        if (!hooked && check.runsEarly()) {
            hooked = true;
            ExitHook.add(atExit);
        }
        nextDeadline = Math.min(nextDeadline, deadline);
        return true;
    }

    public long nanosUntilNext() {
        return Clock.REAL.until(nextDeadline);
    }

    public void runDue() {
        if (nanosUntilNext() <= 0) {
            long now = Clock.REAL.now();
            for (Entry entry; (entry = poll(now)) != null; ) {
                run(entry);
            }
        }
    }

    public void close() {
        synchronized (this) {
            closed = true;
        }
        for (Entry entry; (entry = poll(Clock.NEVER)) != null; ) {
            if (entry.check.runsEarly()) {
                run(entry);
            } else if (entry.check.isNeeded()) {
                ofSharedLoop.get().tryAdd(entry.check, entry.errors, entry.deadline);
            }
        }
    }

    /** For work that another shutdown hook has waited for. It ended too late for this library's own hook. */
    public void runEarlyIfJvmIsExiting() {
        if (ExitHook.isJvmExiting()) {
            runEarly();
        }
    }

    /** Makes now the checks that closing would make. */
    public void runEarly() {
        List<Entry> early;
        synchronized (this) {
            if (entries == null) {
                return;
            }
            early = entries.stream()
                    .filter(entry -> entry.check.runsEarly())
                    .sorted()
                    .toList();
            entries.removeIf(entry -> entry.check.runsEarly());
        }
        early.forEach(LaterChecks::run);
    }

    private static void run(Entry entry) {
        if (entry.check.isNeeded()) {
            entry.check.run(entry.errors);
        }
    }

    private synchronized @Nullable Entry poll(long time) {
        Entry first = entries == null ? null : entries.peek();
        nextDeadline = first == null ? Clock.NEVER : first.deadline;
        if (first != null) {
            return first.deadline > time ? null : present(entries).poll();
        }
        entries = null;
        purgeSize = MIN_PURGE_SIZE;
        if (hooked) {
            hooked = false;
            ExitHook.remove(atExit);
        }
        return null;
    }
}
