package dev.thenable.fs;

import static java.nio.file.StandardWatchEventKinds.OVERFLOW;

import java.nio.file.WatchEvent;
import org.jspecify.annotations.Nullable;

/** An event of the library's own making. */
record Change<T>(
        WatchEvent.Kind<T> kind, int count, @Nullable T context) implements WatchEvent<T> {
    /** What happened before watching began is unknown too, and calls for the same look at the directory as a loss. */
    static final WatchEvent<?> BEGUN = new Change<>(OVERFLOW, 0, null);

    static final WatchEvent<?> LOSS = new Change<>(OVERFLOW, 1, null);

    @Override
    public String toString() {
        return context == null ? kind.name() : kind.name() + " " + context;
    }
}
