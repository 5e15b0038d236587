package dev.thenable.loop.internal.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** What a loop's chains wait for that the loop itself has no part in, kept only for its dump (D2). Any thread. */
public final class OutsideWaits {
    private static final int MAX_NAMES_SHOWN = 50;

    /** A promise with a name. Two are never equal. */
    public interface Named {
        String name();

        /** On the loop's clock. */
        long sinceNanos();
    }

    private record Group(Named oldest, int count) {
        Group plus(Group younger) {
            return new Group(oldest, count + younger.count);
        }
    }

    /** Guarded by this. */
    private final Set<Named> named = new LinkedHashSet<>();

    private final LongAdder foreignFutures = new LongAdder();

    public synchronized void add(Named promise) {
        named.add(promise);
    }

    public synchronized void remove(Named promise) {
        named.remove(promise);
    }

    public void countForeignFutures(int change) {
        foreignFutures.add(change);
    }

    private synchronized List<Named> oldestFirst() {
        return new ArrayList<>(named);
    }

    public List<String> describe(long nowNanos) {
        Map<String, Group> byName = new LinkedHashMap<>();
        oldestFirst().forEach(promise -> byName.merge(promise.name(), new Group(promise, 1), Group::plus));
        List<String> lines = new ArrayList<>();
        byName.values().stream().limit(MAX_NAMES_SHOWN).forEach(group -> lines.add(describe(group, nowNanos)));
        int younger = byName.values().stream()
                .skip(MAX_NAMES_SHOWN)
                .mapToInt(Group::count)
                .sum();
        if (younger > 0) {
            lines.add(younger + " younger promises with other names");
        }
        long foreign = foreignFutures.sum();
        if (foreign > 0) {
            lines.add(foreign == 1 ? "1 chain waits on a foreign future" : foreign + " chains wait on foreign futures");
        }
        return lines;
    }

    private static String describe(Group group, long nowNanos) {
        String name = Names.quoted(group.oldest.name());
        long millis = TimeUnit.NANOSECONDS.toMillis(Math.max(0, nowNanos - group.oldest.sinceNanos()));
        return group.count == 1
                ? "promise " + name + ", pending for " + millis + " ms"
                : group.count + " promises " + name + ", the oldest pending for " + millis + " ms";
    }
}
