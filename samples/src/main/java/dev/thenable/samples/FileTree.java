package dev.thenable.samples;

import static dev.thenable.promise.Async.await;
import static java.util.Objects.requireNonNullElse;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The regular files under a directory, and everything else with the reason for leaving it out. */
record FileTree(List<Path> files, Map<Path, String> skipped) {
    private static final int LOOKUPS_AT_ONCE = 64;

    /** Awaits. Throws only if {@code root} itself can't be listed. It may be a link; links inside are not followed. */
    static FileTree walk(Path root) throws Exception {
        if (!await(AsyncFiles.readAttributes(root)).isDirectory()) {
            throw new NotDirectoryException(root.toString());
        }
        FileTree tree = new FileTree(new ArrayList<>(), new TreeMap<>());
        Queue<Path> unlisted = new ArrayDeque<>();
        await(tree.addEntriesOf(root, unlisted, FileVisitOption.FOLLOW_LINKS));
        while (!unlisted.isEmpty()) {
            Path dir = unlisted.remove();
            await(tree.addEntriesOf(dir, unlisted).catchError(IOException.class, error -> tree.skip(dir, error)));
        }
        return tree;
    }

    /** One level at a time, so that a directory that can't be read fails only its own stream. */
    private Promise<@Nullable Void> addEntriesOf(Path dir, Queue<Path> unlisted, FileVisitOption... options) {
        return AsyncFiles.walk(dir, 1, options)
                .filter(path -> !path.equals(dir))
                .<@Nullable Void>mapConcurrent(LOOKUPS_AT_ONCE, path -> add(path, unlisted))
                .forEach(added -> {});
    }

    private Promise<@Nullable Void> add(Path path, Queue<Path> unlisted) {
        return AsyncFiles.readAttributes(path, LinkOption.NOFOLLOW_LINKS)
                .thenAccept(kind -> {
                    if (kind.isRegularFile()) {
                        files.add(path);
                    } else if (kind.isDirectory()) {
                        unlisted.add(path);
                    } else {
                        skipped.put(path, kind.isSymbolicLink() ? "a symbolic link" : "not a regular file");
                    }
                })
                .catchError(IOException.class, error -> skip(path, error));
    }

    private @Nullable Void skip(Path path, IOException error) {
        skipped.put(path, reasonFor(error));
        return null;
    }

    /** For its commonest errors the JDK gives the reason only by the exception's type. */
    static String reasonFor(IOException error) {
        if (error instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (error instanceof NoSuchFileException) {
            return "no such file or directory";
        }
        if (error instanceof NotDirectoryException) {
            return "not a directory";
        }
        String reason = error instanceof FileSystemException named ? named.getReason() : error.getMessage();
        return requireNonNullElse(reason, error.toString());
    }
}
