package dev.thenable.loop.internal.timer;

import dev.thenable.loop.internal.support.Tally;
import dev.thenable.loop.internal.wait.Dump;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The timers in a dump: a line for each purpose, the most numerous first, and then the soonest. */
final class TimerLines implements Dump.Section {
    private final long now;
    private final Map<String, LongSummaryStatistics> dueInMillis = new HashMap<>();

    TimerLines(long now) {
        this.now = now;
    }

    void add(String purpose, long deadline) {
        dueInMillis
                .computeIfAbsent(purpose, first -> new LongSummaryStatistics())
                .accept(TimeUnit.NANOSECONDS.toMillis(deadline - now));
    }

    @Override
    public List<String> lines() {
        Tally<String> lines = new Tally<>();
        dueInMillis.entrySet().stream()
                .sorted(Comparator.comparingLong(purpose -> purpose.getValue().getMin()))
                .forEachOrdered(purpose -> {
                    LongSummaryStatistics due = purpose.getValue();
                    String last = due.getMax() == due.getMin() ? "" : " to " + due.getMax() + " ms";
                    lines.add(purpose.getKey() + ", due in " + due.getMin() + " ms" + last, due.getCount());
                });
        return lines.lines("other timers");
    }
}
