package dev.thenable.promise.internal.kernel;

import dev.thenable.loop.internal.support.Clock;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Errors by identity, and when each was noted. It keeps none of them alive, since a server sees no end of them. */
public final class SeenErrors {
    private final ReferenceQueue<Throwable> collected = new ReferenceQueue<>();
    private final Map<Seen, Long> notedAt = new HashMap<>();

    /** False if the error was there already. */
    public boolean add(Throwable error) {
        return addUnlessSince(error, 0, Long.MIN_VALUE);
    }

    /** False if the error has been noted with that tag, at or after that real time. */
    synchronized boolean addUnlessSince(Throwable error, int tag, long time) {
        for (Reference<?> gone; (gone = collected.poll()) != null; ) {
            notedAt.remove((Seen) gone);
        }
        Seen seen = new Seen(error, tag, collected);
        Long last = notedAt.get(seen);
        if (last != null && last >= time) {
            return false;
        }
        notedAt.put(seen, Clock.REAL.now());
        return true;
    }

    private static final class Seen extends WeakReference<Throwable> {
        private final int hash;

        Seen(Throwable error, int tag, ReferenceQueue<Throwable> queue) {
            super(error, queue);
            hash = System.identityHashCode(error) + tag;
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            Throwable error = get();
            return other == this
                    || (error != null && other instanceof Seen seen && seen.hash == hash && seen.refersTo(error));
        }
    }
}
