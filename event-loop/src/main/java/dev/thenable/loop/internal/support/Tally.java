package dev.thenable.loop.internal.support;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts things that are alike, so that a dump of very many stays short. For one thread. */
public final class Tally<K> {
    private static final int MAX_LINES = 50;

    private final Map<K, Long> counts = new LinkedHashMap<>();

    /** Returns how many of that kind there are now. */
    public long add(K kind, long count) {
        return counts.merge(kind, count, Long::sum);
    }

    /** Kinds with the same count stay in the order added. */
    public List<Map.Entry<K, Long>> largestFirst() {
        return counts.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .toList();
    }

    /** A line for each of the largest kinds, and one that counts all the others under the given name. */
    public List<String> lines(String others) {
        List<String> lines = new ArrayList<>();
        long rest = 0;
        for (Map.Entry<K, Long> kind : largestFirst()) {
            if (lines.size() < MAX_LINES) {
                lines.add(times(kind.getValue(), kind.getKey().toString()));
            } else {
                rest += kind.getValue();
            }
        }
        if (rest > 0) {
            lines.add(rest + " x " + others);
        }
        return lines;
    }

    public static String times(long count, String what) {
        return count == 1 ? what : count + " x " + what;
    }
}
