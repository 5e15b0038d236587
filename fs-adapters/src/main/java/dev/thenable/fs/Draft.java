package dev.thenable.fs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * The temporary file of an atomic write, which nobody can open who may not open the file that it replaces. It belongs
 * to one file thread.
 *
 * <p>On Linux a mode doesn't tell who may: with an access list, its group bits are only a ceiling. The JDK can't read
 * such a list, but {@link Files#copy} carries it over. So there the draft starts as a copy of the old file, and in a
 * private directory, as a copy has the writer's group and no list until it is complete.
 */
final class Draft implements Closeable {
    private static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));
    private static final int SET_ID_AND_STICKY_BITS = 07000;

    private final Path target;

    /** The draft, or the private directory that holds it. */
    private final Path sibling;

    /** What it may create on disk. */
    private final List<File> temporary;

    private Path file;
    private Access access = Access.OF_NEW_FILE;
    private boolean begun;
    private boolean renamed;

    Draft(Path target) {
        this.target = target;
        // Not made from the target's name, which may be as long as a name can be.
        sibling = target.resolveSibling(".thenable-" + UUID.randomUUID() + ".tmp");
        file = sibling;
        temporary = target.getFileSystem().equals(FileSystems.getDefault())
                ? List.of(
                        sibling.toFile(), sibling.resolve(sibling.getFileName()).toFile())
                : List.of();
        WritesAtExit.deleteIfLeft(temporary);
    }

    /** Creates the draft, empty, to be given {@code wanted} later. */
    SeekableByteChannel open(Access wanted) throws IOException {
        access = wanted;
        if (LINUX && target.getFileSystem().equals(FileSystems.getDefault()) && wanted instanceof Access.Posix posix) {
            moveToPrivateDirectory();
            try {
                return openCopy();
            } catch (AccessDeniedException | NoSuchFileException unreadable) {
                access = posix.forOwnerAlone(); // Whom the old file shut out can't be known.
                Files.deleteIfExists(file);
            }
        }
        SeekableByteChannel channel;
        try {
            channel = Files.newByteChannel(file, Set.of(CREATE_NEW, WRITE), access.initial());
        } catch (UnsupportedOperationException onlyAfterCreation) {
            channel = Files.newByteChannel(file, CREATE_NEW, WRITE);
        }
        begun = true;
        return channel;
    }

    private void moveToPrivateDirectory() throws IOException {
        Files.createDirectory(sibling, PosixFilePermissions.asFileAttribute(Access.Posix.OWNER));
        begun = true;
        file = sibling.resolve(sibling.getFileName());
        if (!Files.getPosixFilePermissions(sibling).containsAll(Access.Posix.OWNER)) {
            Files.setPosixFilePermissions(sibling, Access.Posix.OWNER); // A umask such as 177 is meant for files.
        }
    }

    private SeekableByteChannel openCopy() throws IOException {
        Files.copy(target, file, COPY_ATTRIBUTES, NOFOLLOW_LINKS);
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            throw new FileSystemException(target.toString(), null, "no longer a regular file, so it was left alone.");
        }
        // New content must not run with the rights that were given to the old.
        boolean special = ((int) Files.getAttribute(file, "unix:mode") & SET_ID_AND_STICKY_BITS) != 0;
        if (special || !Files.isWritable(file)) {
            Files.setPosixFilePermissions(file, Access.Posix.PRIVATE);
        }
        return Files.newByteChannel(file, WRITE, TRUNCATE_EXISTING);
    }

    void grantAccess() throws IOException {
        access.grantTo(file);
    }

    void replaceTarget() throws IOException {
        Renames.move(file, target, ATOMIC_MOVE, REPLACE_EXISTING);
        renamed = true;
    }

    @Override
    public void close() throws IOException {
        try {
            removeWhatIsLeft();
        } finally {
            WritesAtExit.forget(temporary);
        }
    }

    private void removeWhatIsLeft() throws IOException {
        if (renamed && !file.equals(sibling)) {
            try {
                Files.delete(sibling);
            } catch (IOException ignored) {
                // The file has been replaced, so this is no failure.
            }
        } else if (begun && !renamed) {
            Files.deleteIfExists(file);
            Files.deleteIfExists(sibling);
        }
    }
}
