package dev.thenable.loop.internal.body;

import dev.thenable.loop.internal.owner.Owner;
import dev.thenable.loop.internal.support.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The live bodies of one loop. Changed on the loop only; other threads may look. */
public final class Bodies {
    private static final VarHandle SUSPENDED =
            Fields.handle(MethodHandles.lookup(), Bodies.class, "suspended", int.class);

    /** A body's place in the list. The links are guarded by the {@link Bodies}. */
    public static final class Entry {
        private final LiveBody body;
        private @Nullable Entry older;
        private @Nullable Entry newer;

        private Entry(LiveBody body) {
            this.body = body;
        }
    }

    /** How many bodies are running inside the calls that started or resumed them, and use the loop's stack (W5). */
    public int nestedStarts;

    private int suspended;
    private @Nullable Entry newest;
    private boolean abandoned;

    public synchronized Entry add(LiveBody body) {
        Entry entry = new Entry(body);
        entry.older = newest;
        if (newest != null) {
            newest.newer = entry;
        }
        newest = entry;
        return entry;
    }

    public synchronized void remove(Entry entry) {
        Entry older = entry.older;
        Entry newer = entry.newer;
        if (older != null) {
            older.newer = newer;
        }
        if (newer != null) {
            newer.older = older;
        } else {
            newest = older;
        }
        entry.older = entry.newer = null;
    }

    public synchronized boolean any() {
        return newest != null;
    }

    /** In the order started. */
    public synchronized List<LiveBody> snapshot() {
        List<LiveBody> all = new ArrayList<>();
        for (Entry each = newest; each != null; each = each.older) {
            all.add(each.body);
        }
        Collections.reverse(all);
        return all;
    }

    /** Only the holder of the baton writes, so it takes no fence. */
    public void countSuspended(int change) {
        SUSPENDED.setRelease(this, suspended + change);
    }

    public int suspended() {
        return (int) SUSPENDED.getAcquire(this);
    }

    /** Whether the loop has stopped waiting for its bodies, and would never resume one (L1). */
    public boolean areAbandoned() {
        return abandoned;
    }

    /** Cancels every body, but those whose owners pass the test. */
    public void cutShortUnless(Predicate<Owner> spare) {
        snapshot().stream().filter(body -> !spare.test(body.owner())).toList().forEach(LiveBody::cutShort);
    }

    public void abandonAll() {
        abandoned = true;
        snapshot().forEach(LiveBody::abandon);
    }
}
