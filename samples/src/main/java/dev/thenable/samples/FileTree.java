package dev.thenable.samples;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The regular files under a directory, and everything else with the reason for leaving it out. */
record FileTree(List<Path> files, Map<Path, String> skipped) {
    /** Blocks. Throws only if {@code dir} itself can't be listed. It may be a link; links inside are not followed. */
    static FileTree walk(Path dir) throws IOException {
        FileTree tree = new FileTree(new ArrayList<>(), new TreeMap<>());
        tree.addEntriesOf(dir);
        return tree;
    }

    private void addEntriesOf(Path dir) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(dir)) {
            entries.forEach(this::add);
        } catch (DirectoryIteratorException error) {
            throw error.getCause();
        }
    }

    private void add(Path path) {
        try {
            var kind = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (kind.isRegularFile()) {
                files.add(path);
            } else if (kind.isDirectory()) {
                addEntriesOf(path);
            } else {
                skipped.put(path, kind.isSymbolicLink() ? "a symbolic link" : "not a regular file");
            }
        } catch (IOException error) {
            skipped.put(path, reasonFor(error));
        }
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
