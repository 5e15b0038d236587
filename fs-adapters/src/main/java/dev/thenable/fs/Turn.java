package dev.thenable.fs;

import static java.util.Objects.requireNonNull;

import dev.thenable.io.internal.WaitingThreads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs one call after the earlier calls on its paths (F1). It is the executor of that call's {@code blocking} work, so a
 * call that waits its turn counts as started for its loop and for the exit, and one that is cancelled is an empty task.
 *
 * <p>A call joins the lines of all its paths at once. So it waits only for earlier calls, and there is no deadlock.
 *
 * <p>A call that is about to open a pipe or a device leaves the file threads, since it may wait for ever. It also moves
 * to a line for its end of the pipe, since a read and a write wait for each other.
 */
final class Turn implements Executor {
    /** What a call does with its first path. */
    enum Use {
        /** Never waits for a pipe's other end: a move, for one. */
        ENTRY,
        READ,
        WRITE,
        /** Opens the file, and leaves the reading and writing to others. */
        OPEN
    }

    private record PipeEnd(Object path, Use use) {}

    private static final Object LOCK = new Object();

    /** The last place in each line that has a call. Guarded by the lock. */
    private static Map<Object, Place> lines = new HashMap<>();

    private final Path path;
    private final Use use;
    private final @Nullable Place otherPlace;

    // One thread at a time uses these, and the lock or a pool stands between it and the next.
    private Place place;
    private @Nullable Runnable task;
    private @Nullable BasicFileAttributes attributes;
    private boolean onPipe;

    /** The lines in which it is not yet first. Guarded by the lock. */
    private int awaited;

    Turn(Path path, Use use) {
        this(path, use, null);
    }

    Turn(Path path, Use use, @Nullable Path other) {
        this.path = requireNonNull(path, "path is null; pass the file's Path");
        this.use = use;
        place = new Place(lineOf(path));
        Path otherLine = other == null ? null : lineOf(other);
        otherPlace = otherLine == null || otherLine.equals(place.line) ? null : new Place(otherLine);
    }

    /** Links are not followed, because that would ask the disk on the caller's thread. */
    private static Path lineOf(Path path) {
        return path.toAbsolutePath().normalize();
    }

    Path path() {
        return path;
    }

    /** For the call's work. */
    boolean isOnPipe() {
        return onPipe;
    }

    /** For the call's work, which so need not ask the disk again. */
    long statedSize() throws IOException {
        return attributes != null ? attributes.size() : Files.size(path);
    }

    @Override
    public void execute(Runnable call) {
        task = call;
        synchronized (LOCK) {
            place.join();
            if (otherPlace != null) {
                otherPlace.join();
            }
            if (awaited > 0) {
                return;
            }
        }
        start();
    }

    private void start() {
        try {
            (onPipe ? WaitingThreads.POOL : FileThreads.POOL).execute(this::run);
        } catch (RuntimeException | Error noThread) {
            end();
            throw noThread;
        }
    }

    private void run() {
        if (use != Use.ENTRY && !onPipe) {
            attributes = Pipes.examine(path);
            if (Pipes.isPipe(attributes)) {
                moveToPipeEnd();
                return;
            }
        }
        try {
            requireNonNull(task).run();
        } finally {
            end();
        }
    }

    private void moveToPipeEnd() {
        Place left = place;
        boolean first;
        synchronized (LOCK) {
            onPipe = true;
            place = new Place(use == Use.OPEN ? this : new PipeEnd(left.line, use));
            place.join();
            first = awaited == 0;
        }
        left.leave();
        if (first) {
            start();
        }
    }

    private void end() {
        place.leave();
        if (otherPlace != null) {
            otherPlace.leave();
        }
    }

    /** This call's place in one line. */
    private final class Place {
        final Object line;

        /** Guarded by the lock. */
        private @Nullable Turn behind;

        Place(Object line) {
            this.line = line;
        }

        /** Under the lock. */
        void join() {
            Place ahead = lines.put(line, this);
            if (ahead != null) {
                ahead.behind = Turn.this;
                awaited++;
            }
        }

        void leave() {
            Turn next;
            synchronized (LOCK) {
                next = behind;
                behind = null;
                if (next == null) {
                    forget(line);
                    return;
                }
                if (--next.awaited > 0) {
                    return;
                }
            }
            next.start();
        }
    }

    private static void forget(Object line) {
        lines.remove(line);
        if (lines.isEmpty()) {
            lines = new HashMap<>(); // a map keeps the table of its busiest moment
        }
    }
}
