package dev.thenable.fs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributes;
import org.jspecify.annotations.Nullable;

/** Replaces a file by writing a {@link Draft} and renaming it. Blocks, so it is for file threads. */
final class AtomicFile {
    /** As on Linux. */
    private static final int MAX_LINKS = 40;

    private AtomicFile() {}

    static Path replace(Path path, ByteBuffer content) throws IOException {
        Path target = followLinks(path);
        BasicFileAttributes old = attributesIfPresent(target);
        if (old != null && !old.isRegularFile()) {
            // A rename would put a plain file in the place of a device or a pipe.
            throw new FileSystemException(
                    path.toString(), null, "not a regular file, so it can't be replaced. Pass the path of a file.");
        }
        try (Draft draft = new Draft(target)) {
            Access access = old == null ? Access.OF_NEW_FILE : Access.of(target, old);
            SeekableByteChannel channel;
            try {
                channel = draft.open(access);
            } catch (FileSystemException error) {
                throw FileErrors.noTempFile(path, error);
            }
            fill(channel, content, draft);
            FileThreads.stopIfCancelled();
            draft.replaceTarget();
        }
        forceDirectory(target.resolveSibling("."));
        return path;
    }

    /** Unlike {@code toRealPath}, this also finds where a dangling link points. */
    private static Path followLinks(Path path) throws IOException {
        Path target = path.toAbsolutePath();
        for (int links = 0; Files.isSymbolicLink(target); links++) {
            if (links == MAX_LINKS) {
                throw new FileSystemException(
                        path.toString(), null, "too many levels of symbolic links. Look for a cycle among them.");
            }
            target = target.resolveSibling(Files.readSymbolicLink(target));
        }
        return target;
    }

    private static @Nullable BasicFileAttributes attributesIfPresent(Path target) throws IOException {
        Class<? extends BasicFileAttributes> type =
                Access.supports(target, "posix") ? PosixFileAttributes.class : BasicFileAttributes.class;
        try {
            return Files.readAttributes(target, type, NOFOLLOW_LINKS);
        } catch (NoSuchFileException absent) {
            return null;
        }
    }

    private static void fill(SeekableByteChannel channel, ByteBuffer content, Draft draft) throws IOException {
        try (channel) {
            // A zip's entry exists only once its channel is closed.
            FileChannel file = channel instanceof FileChannel onDisk ? onDisk : null;
            if (file != null) {
                draft.grantAccess();
            }
            while (content.hasRemaining()) {
                FileThreads.stopIfCancelled();
                Slices.transferNext(content, channel::write);
            }
            if (file != null) {
                file.force(true);
                return;
            }
        }
        draft.grantAccess();
    }

    /** Makes the rename itself outlast a power cut. */
    private static void forceDirectory(Path directory) {
        if (directory.getFileSystem().equals(FileSystems.getDefault())) {
            try (FileChannel channel = FileChannel.open(directory)) {
                channel.force(true);
            } catch (IOException unsupported) {
                // Windows and some network mounts can't. The file has been replaced, so this is no failure.
            }
        }
    }
}
