package dev.thenable.fs;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.util.Objects.requireNonNull;

import dev.thenable.stream.AsyncStream;
import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The changes in a tree: drives a {@link WatchedTree}, and makes batches of the events that were asked for. */
final class TreeWatch extends WatchSource implements WatchedTree.Observer {
    private static final int BATCH_EVENTS = 512;

    /** The real path, where {@code path} may be a link. */
    private final Path root;

    private final Set<WatchEvent.Kind<?>> wanted;

    /** Following directories takes every kind, whichever are wanted. */
    private final Set<WatchEvent.Kind<?>> watched = new HashSet<>(ENTRY_KINDS);

    // The reader's: there is one read at a time.
    private @Nullable WatchedTree tree;
    private List<WatchEvent<?>> events = new ArrayList<>();

    /** Set by any thread, to stop a long scan. */
    private volatile boolean closed;

    private TreeWatch(Path given, Path real, Set<WatchEvent.Kind<?>> wanted) throws IOException {
        super(given);
        root = real;
        this.wanted = wanted;
        watched.addAll(wanted);
    }

    static AsyncStream<WatchEvent<?>> stream(Path root, WatchEvent.Kind<?>[] kinds) {
        requireNonNull(root, "root is null; pass the directory's Path");
        Set<WatchEvent.Kind<?>> wanted = wanted(kinds);
        return ReadAhead.stream(root, () -> new TreeWatch(root, root.toRealPath(), wanted));
    }

    @Override
    public Batch<WatchEvent<?>> read() throws IOException {
        events = new ArrayList<>();
        IOException failure = null;
        try {
            if (tree == null) {
                tree = new WatchedTree(root, dir -> register(dir, watched), this);
                tree.watchAll();
                return new Batch<>(List.<WatchEvent<?>>of(Change.BEGUN).iterator(), false, null);
            }
            fillBatch(tree);
        } catch (IOException error) {
            failure = error;
        }
        if (tree != null) {
            requireInPlace();
        }
        return new Batch<>(events.iterator(), failure != null, failure);
    }

    /** Waits for at least one event. */
    private void fillBatch(WatchedTree tree) throws IOException {
        while (events.size() < BATCH_EVENTS) {
            if (tree.step()) {
                continue;
            }
            requireInPlace();
            WatchKey key = events.isEmpty() ? awaitKey() : service.poll();
            if (key == null) {
                return;
            }
            tree.accept(key);
        }
    }

    @Override
    void requireInPlace() throws IOException {
        if (tree != null && !tree.hasRoot()) {
            throw FileErrors.watchLost(path); // a new directory may have got the deleted one's file key
        }
        requireAt(path);
        requireAt(root);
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
