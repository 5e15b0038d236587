package dev.thenable.fs;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.util.Objects.requireNonNull;

import dev.thenable.stream.AsyncStream;
import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The changes in a tree: drives a {@link WatchedTree}, and makes batches of the events that were asked for. */
final class TreeWatch extends WatchSource implements WatchedTree.Observer {
    private static final int BATCH_EVENTS = 512;

    /** A root that is missing may have been deleted, and then its last events are on their way, or moved. */
    private static final long LAST_EVENTS_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Path root;
    private final @Nullable Object rootIdentity;
    private final Set<WatchEvent.Kind<?>> wanted;

    /** Following directories takes every kind, whichever are wanted. */
    private final Set<WatchEvent.Kind<?>> watched = new HashSet<>(ENTRY_KINDS);

    // The reader's: there is one read at a time.
    private @Nullable WatchedTree tree;
    private List<WatchEvent<?>> events = new ArrayList<>();
    private @Nullable Long rootMissedAt;

    /** Set by any thread, to stop a long scan. */
    private volatile boolean closed;

    private TreeWatch(Path root, @Nullable Object rootIdentity, Set<WatchEvent.Kind<?>> wanted) throws IOException {
        super(root);
        this.root = root;
        this.rootIdentity = rootIdentity;
        this.wanted = wanted;
        watched.addAll(wanted);
    }

    static AsyncStream<WatchEvent<?>> stream(Path root, WatchEvent.Kind<?>[] kinds) {
        requireNonNull(root, "root is null; pass the directory's Path");
        Set<WatchEvent.Kind<?>> wanted = wanted(kinds);
        return ReadAhead.stream(root, () -> new TreeWatch(root.toRealPath(), identityOf(root), wanted));
    }

    @Override
    public Batch<WatchEvent<?>> read() {
        events = new ArrayList<>();
        try {
            if (tree == null) {
                tree = new WatchedTree(root, dir -> register(dir, watched), this);
                tree.watchAll();
                events.add(Change.BEGUN);
                return new Batch<>(events.iterator(), false, null);
            }
            boolean last = fillBatch(tree);
            return new Batch<>(events.iterator(), last, null);
        } catch (IOException error) {
            return new Batch<>(events.iterator(), true, error);
        }
    }

    /** Waits for at least one event, and returns whether the watch is over. */
    private boolean fillBatch(WatchedTree tree) throws IOException {
        while (events.size() < BATCH_EVENTS) {
            if (tree.step()) {
                continue;
            }
            long patience =
                    rootMissedAt == null ? Long.MAX_VALUE : rootMissedAt + LAST_EVENTS_NANOS - System.nanoTime();
            if (patience <= 0 || !tree.hasRoot()) {
                tree.finish();
                return true;
            }
            WatchKey key = awaitKey(events.isEmpty() ? patience : 0);
            if (key != null) {
                tree.accept(key);
                if (rootMissedAt == null && !rootIsInPlace()) {
                    rootMissedAt = System.nanoTime();
                }
            } else if (!events.isEmpty()) {
                break;
            }
        }
        return false;
    }

    private boolean rootIsInPlace() {
        try {
            return Objects.equals(rootIdentity, identityOf(root));
        } catch (IOException missing) {
            return false;
        }
    }

    private static @Nullable Object identityOf(Path dir) throws IOException {
        return Files.readAttributes(dir, BasicFileAttributes.class).fileKey();
    }

    @Override
    public void changed(WatchEvent.Kind<Path> kind, int count, Path entry) {
        if (wanted.contains(kind)) {
            events.add(new Change<>(kind, count, root.relativize(entry)));
        }
    }

    @Override
    public void found(Path entry, boolean directory) {
        // Whoever asks for modifications alone would have heard of the writes that filled the file.
        changed(directory || wanted.contains(ENTRY_CREATE) ? ENTRY_CREATE : ENTRY_MODIFY, 1, entry);
    }

    @Override
    public void lostChanges() {
        events.add(Change.LOSS);
    }

    @Override
    public void stopIfClosed() {
        if (closed) {
            throw new ClosedWatchServiceException();
        }
    }

    @Override
    public void close() throws IOException {
        closed = true;
        super.close();
    }
}
