package dev.thenable.promise.internal.body;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A set of errors, by identity, that keeps none of them alive: a server's scope sees no end of them. Not thread-safe. */
final class SeenErrors {
    private final ReferenceQueue<Throwable> collected = new ReferenceQueue<>();
    private final Set<Seen> errors = new HashSet<>();

    /** False if the error was there already. */
    boolean add(Throwable error) {
        for (Reference<?> gone; (gone = collected.poll()) != null; ) {
            errors.remove((Seen) gone);
        }
        return errors.add(new Seen(error, collected));
    }

    private static final class Seen extends WeakReference<Throwable> {
        private final int hash;

        Seen(Throwable error, ReferenceQueue<Throwable> queue) {
            super(error, queue);
            hash = System.identityHashCode(error);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            Throwable error = get();
            return other == this || (error != null && other instanceof Seen seen && seen.refersTo(error));
        }
    }
}
