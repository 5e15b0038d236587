package dev.thenable.fs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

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
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Replaces a file by writing a sibling and renaming it. Blocks, so it is for file threads. */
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
        // Not made from the target's name, which may be as long as a name can be.
        Path temp = target.resolveSibling(".thenable-" + UUID.randomUUID() + ".tmp");
        SeekableByteChannel channel = create(temp, old, path);
        try {
            try (channel) {
                if (old != null) {
                    copyAccess(target, old, temp);
                }
                writeDurably(channel, content);
            }
            FileThreads.stopIfCancelled();
            Files.move(temp, target, ATOMIC_MOVE, REPLACE_EXISTING);
        } catch (Throwable error) {
            discard(temp, error);
            throw error;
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
                supports(target, "posix") ? PosixFileAttributes.class : BasicFileAttributes.class;
        try {
            return Files.readAttributes(target, type, NOFOLLOW_LINKS);
        } catch (NoSuchFileException absent) {
            return null;
        }
    }

    /** A replacement starts private, so that nobody opens it who may not read the old file. A new file follows umask. */
    private static SeekableByteChannel create(Path temp, @Nullable BasicFileAttributes old, Path path)
            throws IOException {
        FileAttribute<?>[] mode = old instanceof PosixFileAttributes
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
                }
                : new FileAttribute<?>[0];
        try {
            return Files.newByteChannel(temp, Set.of(CREATE_NEW, WRITE), mode);
        } catch (FileSystemException error) {
            throw FileErrors.noTempFile(path, error);
        }
    }

    private static void copyAccess(Path target, BasicFileAttributes old, Path temp) throws IOException {
        if (old instanceof PosixFileAttributes posix) {
            PosixFileAttributeView view = Files.getFileAttributeView(temp, PosixFileAttributeView.class);
            try {
                view.setGroup(posix.group());
                view.setOwner(posix.owner());
            } catch (FileSystemException notPermitted) {
                // Only root may give a file away, so it stays the writer's.
            }
            // Some mounts have one fixed mode, and refuse any attempt to set it.
            if (!view.readAttributes().permissions().equals(posix.permissions())) {
                view.setPermissions(posix.permissions());
            }
        } else if (supports(target, "acl")) {
            Files.setAttribute(temp, "acl:acl", Files.getAttribute(target, "acl:acl"));
        }
    }

    private static void writeDurably(SeekableByteChannel channel, ByteBuffer content) throws IOException {
        while (content.hasRemaining()) {
            FileThreads.stopIfCancelled();
            Slices.transferNext(content, channel::write);
        }
        if (channel instanceof FileChannel file) {
            file.force(true);
        }
    }

    private static void discard(Path temp, Throwable cause) {
        try {
            Files.deleteIfExists(temp);
        } catch (IOException | RuntimeException error) {
            cause.addSuppressed(error);
        }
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

    private static boolean supports(Path path, String view) {
        return path.getFileSystem().supportedFileAttributeViews().contains(view);
    }
}
