package dev.thenable.fs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a watch on each directory of a changing tree. One thread at a time may use it.
 *
 * <p>A directory is watched first and listed then, so each entry is in the listing, or in an event, or in both. Events
 * are old news: a path may lead elsewhere by now, or nowhere. That does no harm, since whatever changed it has left an
 * event further up, which drops the directory and lists it again under its new name.
 */
final class WatchedTree {
    /** Sets a watch. A directory that has one gives the same key again, even under another name. */
    interface Watcher {
        WatchKey watch(Path dir) throws IOException;
    }

    /** Hears of entries by their full paths. */
    interface Observer {
        void changed(WatchEvent.Kind<Path> kind, int count, Path entry);

        /** The entry was in a new directory before its watch was set. */
        void found(Path entry, boolean directory);

        /** Called once every directory is watched again. */
        void lostChanges();

        /** Throws if nobody listens any more. */
        void stopIfClosed();
    }

    private static final class Folder {
        final @Nullable Folder parent;
        final Path path;
        final WatchKey key;
        final Map<Path, Folder> children = new HashMap<>();

        /** Entries to try again when permissions change. */
        final Set<Path> denied = new HashSet<>();

        Folder(@Nullable Folder parent, Path path, WatchKey key) {
            this.parent = parent;
            this.path = path;
            this.key = key;
        }

        boolean isWithin(Folder other) {
            return path.startsWith(other.path);
        }
    }

    private interface Step {
        void run() throws IOException;
    }

    private final Watcher watcher;
    private final Observer observer;
    private final Folder root;
    private final Map<WatchKey, Folder> folders = new HashMap<>();

    /** Listings go to the front, so that a directory's entries are reported before later news of it. */
    private final Deque<Step> steps = new ArrayDeque<>();

    /** Whether events were lost, or watching has yet to begin. What listings find meanwhile is no news. */
    private boolean blind;

    WatchedTree(Path root, Watcher watcher, Observer observer) throws IOException {
        this.watcher = watcher;
        this.observer = observer;
        this.root = new Folder(null, root, watcher.watch(root));
        folders.put(this.root.key, this.root);
    }

    /** Watches the whole tree afresh, and reports nothing. */
    void watchAll() throws IOException {
        blind = true;
        steps.clear();
        List.copyOf(root.children.values()).forEach(this::drop);
        root.denied.clear();
        root.key.pollEvents();
        list(root);
        while (!steps.isEmpty()) {
            steps.pop().run();
        }
        blind = false;
    }

    /** Takes on the events of a key that was signalled. */
    void accept(WatchKey key) {
        Folder folder = folders.get(key);
        if (folder == null) {
            return;
        }
        for (WatchEvent<?> event : key.pollEvents()) {
            steps.add(() -> handle(folder, event));
        }
        Folder parent = folder.parent;
        if (!key.reset() && parent != null) {
            steps.add(() -> {
                drop(folder);
                enter(parent, folder.path); // An unmount, for one, leaves a directory there and no event.
            });
        }
    }

    /** Handles one event or lists one directory. False if there was nothing to do. */
    boolean step() throws IOException {
        if (blind) {
            watchAll();
            observer.lostChanges();
        } else if (steps.isEmpty()) {
            return false;
        } else {
            steps.pop().run();
        }
        return true;
    }

    boolean hasRoot() {
        return root.key.isValid();
    }

    private void handle(Folder folder, WatchEvent<?> event) throws IOException {
        if (!(event.context() instanceof Path name)) {
            report(folder, event);
            return;
        }
        Path entry = folder.path.resolve(name);
        Folder child = folder.children.get(entry);
        boolean wasDenied = folder.denied.remove(entry);
        boolean deleted = event.kind().equals(ENTRY_DELETE);
        if (deleted && child != null) {
            drop(child);
        }
        report(folder, event);
        if (deleted) {
            return;
        }
        if (wasDenied || event.kind().equals(ENTRY_CREATE)) {
            enter(folder, entry);
        } else if (child != null) {
            for (Path denied : List.copyOf(child.denied)) {
                child.denied.remove(denied);
                enter(child, denied);
            }
        }
    }

    @SuppressWarnings("unchecked") // the context is of the kind's type
    private void report(Folder folder, WatchEvent<?> event) {
        if (event.kind().equals(OVERFLOW)) {
            blind = true;
        } else if (!blind && event.context() instanceof Path name) {
            observer.changed((WatchEvent.Kind<Path>) event.kind(), event.count(), folder.path.resolve(name));
        }
    }

    private void list(Folder folder) throws IOException {
        if (!isWatched(folder)) {
            return;
        }
        List<Path> entries;
        try {
            entries = Directories.list(folder.path);
        } catch (FileSystemException error) {
            if (folder.parent != null) {
                drop(folder);
                excuse(folder.parent, folder.path, error);
            } else if (!isGone(folder.path, error)) {
                throw error;
            }
            return;
        }
        for (Path entry : entries) {
            observer.stopIfClosed();
            boolean directory = enter(folder, entry);
            if (!blind) {
                observer.found(entry, directory);
            }
        }
    }

    /** Watches an entry if it is a directory, and returns whether it is. */
    private boolean enter(Folder parent, Path entry) throws IOException {
        boolean directory = false;
        try {
            var attributes = Files.readAttributes(entry, BasicFileAttributes.class, NOFOLLOW_LINKS);
            // A Windows junction is a link in all but name.
            directory = attributes.isDirectory() && !attributes.isOther();
            if (directory && isWatched(parent)) {
                watch(parent, entry);
            }
        } catch (FileSystemException error) {
            excuse(parent, entry, error);
        }
        return directory;
    }

    private void watch(Folder parent, Path dir) throws IOException {
        WatchKey key = watcher.watch(dir);
        for (Folder known = folders.get(key); known != null; known = folders.get(key)) {
            if (known.path.equals(dir)
                    || parent.isWithin(known)
                    || !dir.toRealPath().equals(dir)) {
                return; // Watched already, or reached by a path that is out of date.
            }
            drop(known); // Moved here, and the news from its old place is still to come.
            key = watcher.watch(dir);
        }
        Folder replaced = parent.children.get(dir);
        if (replaced != null) {
            drop(replaced);
        }
        Folder folder = new Folder(parent, dir, key);
        parent.children.put(dir, folder);
        folders.put(key, folder);
        steps.push(() -> list(folder));
    }

    /** Throws unless the entry is gone or may not be read. */
    private static void excuse(Folder parent, Path entry, FileSystemException error) throws FileSystemException {
        if (error instanceof AccessDeniedException) {
            parent.denied.add(entry);
        } else if (!isGone(entry, error)) {
            throw error;
        }
    }

    /**
     * A file in the place of a directory further up gives an error of no special type. Its reason may be a translation,
     * and the directory may be back by now, so either sign counts.
     */
    private static boolean isGone(Path entry, FileSystemException error) {
        return error instanceof NoSuchFileException
                || error instanceof NotDirectoryException
                || "Not a directory".equals(error.getReason())
                || (error.getCause() == null && !isRealDirectory(entry.getParent()));
    }

    private static boolean isRealDirectory(@Nullable Path dir) {
        return dir != null && Files.isDirectory(dir, NOFOLLOW_LINKS);
    }

    /** Lets go of a directory and those below it, after reporting their last events, innermost first. */
    private void drop(Folder top) {
        if (!isWatched(top)) {
            return;
        }
        if (top.parent != null) {
            top.parent.children.remove(top.path);
        }
        List<Folder> outermostFirst = new ArrayList<>(List.of(top));
        for (int i = 0; i < outermostFirst.size(); i++) {
            outermostFirst.addAll(outermostFirst.get(i).children.values());
        }
        for (int i = outermostFirst.size() - 1; i >= 0; i--) {
            Folder folder = outermostFirst.get(i);
            folders.remove(folder.key);
            folder.key.cancel();
            folder.key.pollEvents().forEach(event -> report(folder, event));
        }
    }

    private boolean isWatched(Folder folder) {
        return folders.containsKey(folder.key);
    }
}
