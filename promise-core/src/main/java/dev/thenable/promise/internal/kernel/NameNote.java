package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.core.Loop;
import dev.thenable.loop.internal.wait.Dump;
import dev.thenable.loop.internal.wait.Wait;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Shows a named promise in its loop's dump (D2). It does not keep one alive whose callback was dropped. Any thread. */
final class NameNote extends Wait {
    private static final int MAX_NAMES_SHOWN = 50;
    private static final ReferenceQueue<Named<?>> COLLECTED = new ReferenceQueue<>();

    private final Loop loop;
    private final String name;
    private final long sinceNanos;
    private final Link promise;

    private final class Link extends WeakReference<Named<?>> {
        Link(Named<?> named) {
            super(named, COLLECTED);
        }

        void leave() {
            loop.waits().remove(NameNote.this);
        }
    }

    private NameNote(Named<?> named) {
        loop = named.loop();
        name = named.name();
        sinceNanos = loop.nanoTime();
        promise = new Link(named);
    }

    static NameNote enter(Named<?> named) {
        for (Link gone; (gone = (Link) COLLECTED.poll()) != null; ) {
            gone.leave();
        }
        NameNote note = new NameNote(named);
        note.loop.waits().add(note, Kind.NOTE);
        return note;
    }

    void leave() {
        promise.leave();
    }

    @Override
    protected void cutShort() {}

    @Override
    protected void describe(Dump dump) {
        if (!promise.refersTo(null)) {
            dump.section(Lines.class, Lines::new).byName.merge(name, new Group(this, 1), Group::plus);
        }
    }

    private record Group(NameNote oldest, int count) {
        Group plus(Group younger) {
            return new Group(oldest, count + younger.count);
        }

        String line() {
            String name = Names.quoted(oldest.name);
            long millis = TimeUnit.NANOSECONDS.toMillis(Math.max(0, oldest.loop.nanoTime() - oldest.sinceNanos));
            return count == 1
                    ? "promise " + name + ", pending for " + millis + " ms"
                    : count + " promises " + name + ", the oldest pending for " + millis + " ms";
        }
    }

    private static final class Lines implements Dump.Section {
        final Map<String, Group> byName = new LinkedHashMap<>();

        @Override
        public List<String> lines() {
            List<String> lines = new ArrayList<>();
            byName.values().stream().limit(MAX_NAMES_SHOWN).forEach(group -> lines.add(group.line()));
            int younger = byName.values().stream()
                    .skip(MAX_NAMES_SHOWN)
                    .mapToInt(Group::count)
                    .sum();
            if (younger > 0) {
                lines.add(younger + " younger promises with other names");
            }
            return lines;
        }
    }
}
