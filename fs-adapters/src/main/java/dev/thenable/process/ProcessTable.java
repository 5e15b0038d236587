package dev.thenable.process;

import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The processes of a Linux machine at one time. Any thread.
 *
 * <p>Those who ask at once share one reading. With one each, as {@link ProcessHandle#descendants} takes, the time to
 * stop many children would grow with the square of their number.
 */
final class ProcessTable {
    private static final AtomicLong READINGS_BEGUN = new AtomicLong();

    /** Guarded by the class. */
    private static @Nullable ProcessTable latest;

    private final long reading = READINGS_BEGUN.incrementAndGet();
    private final List<ProcEntry> entries = new ArrayList<>();
    private final Map<Long, List<Long>> children = new HashMap<>();

    private ProcessTable() {
        String[] names = new File("/proc").list();
        for (String name : names == null ? new String[0] : names) {
            ProcEntry entry = Character.isDigit(name.charAt(0)) ? ProcEntry.of(Long.parseLong(name)) : null;
            if (entry != null && !entry.isZombie) {
                entries.add(entry);
                children.computeIfAbsent(entry.parent, parent -> new ArrayList<>())
                        .add(entry.pid);
            }
        }
    }

    /** A table whose reading began after this call did. It is empty where there is no {@code /proc}. */
    static ProcessTable now() {
        long tooOld = READINGS_BEGUN.get();
        synchronized (ProcessTable.class) {
            if (latest == null || latest.reading <= tooOld) {
                latest = new ProcessTable();
            }
            return latest;
        }
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Parents come before their children. */
    Set<Long> descendantsOf(Collection<Long> ancestors) {
        Set<Long> found = new LinkedHashSet<>();
        List<Long> parents = new ArrayList<>(ancestors);
        for (int i = 0; i < parents.size(); i++) {
            children.getOrDefault(parents.get(i), List.of()).stream()
                    .filter(found::add)
                    .forEach(parents::add);
        }
        return found;
    }

    /**
     * The strays of a child: those that have one of its pipes as a standard stream, though they are not known to be its
     * descendants. A pipe that an older process has too is none of its own: it has swapped one for that, as with {@code
     * exec >/proc/1/fd/1}.
     */
    List<Long> straysOf(ProcEntry child, Set<String> pipes, Set<Long> known) {
        List<ProcEntry> strays = entries.stream()
                .filter(entry -> entry.start >= child.start && !known.contains(entry.pid))
                .filter(entry -> !Collections.disjoint(entry.pipes(), pipes))
                .toList();
        Set<String> own = new HashSet<>(pipes);
        if (!strays.isEmpty()) {
            entries.stream().filter(entry -> entry.start < child.start).forEach(older -> own.removeAll(older.pipes()));
        }
        return strays.stream()
                .filter(entry -> !Collections.disjoint(entry.pipes(), own))
                .map(entry -> entry.pid)
                .toList();
    }
}
