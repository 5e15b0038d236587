package dev.thenable.fs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.thenable.stream.AsyncStream;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemLoopException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * A tree, depth first. {@link Files#walk} would not do: it fails on an entry that is deleted under it, and examines even
 * the entries at its greatest depth, so that one bad entry would end the listing of a single directory.
 */
final class WalkSource implements BatchSource<Path> {
    private static final int BATCH_PATHS = 512;

    private record Level(Path dir, @Nullable Object fileKey, DirectoryStream<Path> stream, Iterator<Path> entries) {}

    private final Path start;
    private final int maxDepth;
    private final boolean followLinks;

    /** The open directories, innermost first. */
    private final Deque<Level> levels = new ArrayDeque<>();

    private boolean started;

    private WalkSource(Path start, int maxDepth, boolean followLinks) {
        this.start = start;
        this.maxDepth = maxDepth;
        this.followLinks = followLinks;
    }

    static AsyncStream<Path> stream(Path start, int maxDepth, boolean followLinks) {
        if (maxDepth < 0) {
            throw new IllegalArgumentException("maxDepth is " + maxDepth + "; pass 0 or more, or leave it out");
        }
        return ReadAhead.stream(start, () -> new WalkSource(start, maxDepth, followLinks));
    }

    @Override
    public Batch<Path> read() {
        return Batch.<Path>collect(BATCH_PATHS, this::next);
    }

    private @Nullable Path next() throws IOException {
        if (!started) {
            started = true;
            enterIfDirectory(start);
            return start;
        }
        for (Path entry = nextEntry(); entry != null; entry = nextEntry()) {
            try {
                if (levels.size() < maxDepth) {
                    enterIfDirectory(entry);
                }
                return entry;
            } catch (NoSuchFileException ignored) {
                // Deleted since it was listed, so no longer part of the tree.
            }
        }
        return null;
    }

    private @Nullable Path nextEntry() throws IOException {
        for (Level level = levels.peek(); level != null; level = levels.peek()) {
            try {
                if (level.entries().hasNext()) {
                    return level.entries().next();
                }
            } catch (DirectoryIteratorException error) {
                throw requireNonNull(error.getCause());
            }
            levels.pop().stream().close();
        }
        return null;
    }

    @SuppressWarnings("StreamResourceLeak") // closed when its level is popped
    private void enterIfDirectory(Path path) throws IOException {
        BasicFileAttributes attributes = attributesOf(path);
        if (!attributes.isDirectory() || levels.size() >= maxDepth) {
            return;
        }
        Object fileKey = attributes.fileKey();
        if (followLinks && isOpen(path, fileKey)) {
            throw new FileSystemLoopException(path.toString());
        }
        DirectoryStream<Path> stream = Files.newDirectoryStream(path);
        levels.push(new Level(path, fileKey, stream, stream.iterator()));
    }

    private BasicFileAttributes attributesOf(Path path) throws IOException {
        if (followLinks) {
            try {
                return Files.readAttributes(path, BasicFileAttributes.class);
            } catch (IOException ignored) {
                // A link that leads nowhere is an entry all the same.
            }
        }
        return Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
    }

    private boolean isOpen(Path dir, @Nullable Object fileKey) throws IOException {
        for (Level level : levels) {
            if (fileKey != null ? fileKey.equals(level.fileKey()) : Files.isSameFile(dir, level.dir())) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void close() {
        while (!levels.isEmpty()) {
            try {
                levels.pop().stream().close();
            } catch (IOException ignored) {
                // The outer ones must be closed all the same.
            }
        }
    }
}
