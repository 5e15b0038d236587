package dev.thenable.fs;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lists and deletes directories. Blocks, so it is for file threads. */
final class Directories {
    private Directories() {}

    static List<Path> list(Path directory) throws IOException {
        List<Path> entries = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory)) {
            stream.forEach(entries::add);
        } catch (DirectoryIteratorException error) {
            throw error.getCause();
        }
        Collections.sort(entries);
        return Collections.unmodifiableList(entries);
    }

    /** The JDK's walk keeps its own stack, so no depth overflows the thread's (L4). */
    static void deleteTree(Path root, Set<FileVisitOption> options) throws IOException {
        Files.walkFileTree(root, options, Integer.MAX_VALUE, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes)
                    throws IOException {
                // The JDK walks into a Windows junction, which is a link in all but name.
                if (attributes.isOther() && !options.contains(FileVisitOption.FOLLOW_LINKS)) {
                    delete(directory);
                    return FileVisitResult.SKIP_SUBTREE;
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                return delete(file);
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException error) throws IOException {
                if (error instanceof NoSuchFileException && !file.equals(root)) {
                    return FileVisitResult.CONTINUE; // somebody else was quicker
                }
                throw error;
            }

            @Override
            public FileVisitResult postVisitDirectory(Path directory, @Nullable IOException error) throws IOException {
                return error == null ? delete(directory) : visitFileFailed(directory, error);
            }
        });
    }

    private static FileVisitResult delete(Path path) throws IOException {
        FileThreads.stopIfCancelled();
        Files.deleteIfExists(path);
        return FileVisitResult.CONTINUE;
    }
}
