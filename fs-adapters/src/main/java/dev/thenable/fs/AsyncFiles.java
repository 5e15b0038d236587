package dev.thenable.fs;

import static dev.thenable.fs.FileThreads.withoutValue;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Work;
import dev.thenable.stream.AsyncStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.CopyOption;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * {@link Files} for code that must not block: the same names, options and exception types, as promises.
 *
 * <pre>{@code
 * AsyncFiles.readString(draft)
 *         .map(String::strip)
 *         .then(text -> AsyncFiles.writeString(published, text));
 * }</pre>
 *
 * <p>The work runs on a small pool of daemon threads, so any number of calls may be pending while few files are open.
 * Calls on one path take effect one at a time, in the order called. Paths are compared in their absolute, normalised form,
 * without following links. Calls on different paths, such as a directory and a file in it, do not wait for each other.
 * A stream or an open file waits its turn only to open.
 *
 * <p>{@code Async.run} lets the calls that were started finish. When the JVM exits, those that change files get 5
 * seconds. Closing a loop cancels its calls, so use {@code closeGracefully} to let them finish.
 *
 * <p>Any thread may call these methods, with a path of any file system. A null argument throws
 * {@link NullPointerException} at the call, and a senseless one {@link IllegalArgumentException}. Every other failure
 * rejects the promise, with an error that names the file: the one that {@code Files} would throw, or a
 * {@link FileSystemException} where that is a bare {@link IOException}, as for a full disk.
 *
 * <p>A call that is cancelled while it is queued never starts. One that has begun runs to its end, unless its method
 * says otherwise or it is waiting to read a pipe or a device. If it then fails, the error is reported.
 *
 * <p>A stream of this class opens nothing until it is first read, and then reads one batch ahead. It closes what it
 * opened when it ends, fails, or is cancelled or closed. A failure arrives after the items before it.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncFiles {
    private AsyncFiles() {}

    /**
     * Reads a whole file of up to 1 GiB. Read a larger one with {@link #chunks(Path)} or {@link #lines(Path)}.
     *
     * <p>A file that is too large is refused before any reading if it states its size. One that does not, such as a
     * pipe or a device, is refused on reaching the limit, or half the maximum heap if that is less.
     *
     * @param path the file to read
     * @return the content. Rejects with {@link java.nio.file.NoSuchFileException} if there is no such file, and with
     *     {@link FileSystemException} if it is too large or a directory.
     * @see Files#readAllBytes
     */
    public static Promise<byte[]> readAllBytes(Path path) {
        Turn turn = new Turn(path, Turn.Use.READ);
        return FileThreads.run(path, () -> WholeFile.read(turn), turn);
    }

    /** Reads a whole file as UTF-8; see {@link #readString(Path, Charset)}. */
    public static Promise<String> readString(Path path) {
        return readString(path, UTF_8);
    }

    /**
     * Reads a whole file of up to 1 GiB as text. One leading byte-order mark is dropped, and line ends stay as they
     * are.
     *
     * <pre>{@code
     * AsyncFiles.readString(settings, UTF_8).catchError(NoSuchFileException.class, missing -> "{}");
     * }</pre>
     *
     * @param path the file to read
     * @param charset the charset that it was saved in
     * @return the text. Rejects as {@link #readAllBytes} does, and with a {@link CharacterCodingException} that gives
     *     the offset of bytes that are not valid in {@code charset}.
     * @see Files#readString(Path, Charset)
     */
    public static Promise<String> readString(Path path, Charset charset) {
        requireNonNull(charset, "charset is null; leave it out for UTF-8");
        Turn turn = new Turn(path, Turn.Use.READ);
        return FileThreads.run(path, () -> TextFile.decode(path, WholeFile.read(turn), charset), turn);
    }

    /**
     * Writes bytes to a file. A reader or a crash can find it half written; {@link #writeAtomically(Path, byte[])}
     * prevents that.
     *
     * @param path the file to write
     * @param bytes the content, which is copied at the call, so the array may be reused at once
     * @param options how to open it; with none, it is created or emptied
     * @return {@code path}, once the file is closed. Rejects with {@link java.nio.file.NoSuchFileException} if its
     *     directory is missing.
     * @throws IllegalArgumentException if the options have {@code READ}, or both {@code APPEND} and {@code
     *     TRUNCATE_EXISTING}
     * @see Files#write(Path, byte[], OpenOption...)
     */
    public static Promise<Path> write(Path path, byte[] bytes, OpenOption... options) {
        byte[] content = snapshot(bytes);
        OpenOption[] mode = forWriting(options);
        return FileThreads.write(new Turn(path, Turn.Use.WRITE), () -> Files.write(path, content, mode));
    }

    /** Writes lines as UTF-8; see {@link #write(Path, Iterable, Charset, OpenOption...)}. */
    public static Promise<Path> write(Path path, Iterable<? extends CharSequence> lines, OpenOption... options) {
        return write(path, lines, UTF_8, options);
    }

    /**
     * Writes each line and the platform's line separator after it, as {@link #writeString(Path, CharSequence, Charset,
     * OpenOption...) writeString} would. The lines are collected at the call.
     *
     * @see Files#write(Path, Iterable, Charset, OpenOption...)
     */
    public static Promise<Path> write(
            Path path, Iterable<? extends CharSequence> lines, Charset charset, OpenOption... options) {
        StringBuilder text = new StringBuilder();
        for (CharSequence line : requireNonNull(lines, "lines is null; pass an empty list for an empty file")) {
            text.append(requireNonNull(line, "a line is null; pass \"\" for an empty line"));
            text.append(System.lineSeparator());
        }
        return writeString(path, text, charset, options);
    }

    /** Writes text as UTF-8; see {@link #writeString(Path, CharSequence, Charset, OpenOption...)}. */
    public static Promise<Path> writeString(Path path, CharSequence text, OpenOption... options) {
        return writeString(path, text, UTF_8, options);
    }

    /**
     * Writes text to a file.
     *
     * @param path the file to write
     * @param text the content, as it is at the call
     * @param charset the charset to save it in
     * @param options how to open it; with none, it is created or emptied
     * @return {@code path}, once the file is closed. Text that {@code charset} can't encode rejects with a {@link
     *     CharacterCodingException} and leaves the file as it was.
     * @throws IllegalArgumentException if the options have {@code READ}, or both {@code APPEND} and {@code
     *     TRUNCATE_EXISTING}, or if {@code charset} can only decode
     * @see Files#writeString(Path, CharSequence, Charset, OpenOption...)
     */
    public static Promise<Path> writeString(Path path, CharSequence text, Charset charset, OpenOption... options) {
        String content = snapshot(text, charset);
        OpenOption[] mode = forWriting(options);
        return FileThreads.write(new Turn(path, Turn.Use.WRITE), () -> TextFile.write(path, content, charset, mode));
    }

    /**
     * Creates or replaces a file so that a reader, even after a crash, finds the old content or the new, whole. The
     * bytes go to a temporary file, which is forced to the device and renamed. A failure, or a cancel before the
     * rename, leaves the old content and no temporary file.
     *
     * <pre>{@code
     * AsyncFiles.writeAtomically(stateFile, state.toBytes());
     * }</pre>
     *
     * <p>The file keeps its owner, group and permissions, without the set-ID and sticky bits. If the process may not
     * set the owner or the group, permissions are narrowed so that nobody but the writer gains any. On Linux it also
     * keeps its access control list, at the cost of a copy of the old file; one that the process may not read becomes
     * private to its owner. Other hard links keep the old content, and a new file gets the mode that {@code write}
     * would give it.
     *
     * <p>The JDK can't see or remove every access control list, so the new file can admit somebody whom the old one did
     * not:
     *
     * <ul>
     *   <li>if the directory hands entries down, unless on Linux the old file had a list of its own;
     *   <li>on Linux, if the system refuses the list on the copy, or if the group can't be kept and the list denies a
     *       group what others may do;
     *   <li>on macOS, where the old file's list is lost.
     * </ul>
     *
     * <p>On other file systems it is as atomic and durable as their rename: a zip file is saved only when it is closed.
     *
     * <p>On Windows, a rename that is refused because the file is open elsewhere is tried again for about a second.
     *
     * @param path the file, in a directory that the process may write to. A symbolic link stays, and its target is
     *     replaced. Up to 40 links are followed.
     * @param bytes the content, which is copied at the call
     * @return {@code path}, once it has the new content. Rejects with {@link java.nio.file.NoSuchFileException} if its
     *     directory is missing, and with {@link FileSystemException} if it is a directory, a device or a pipe.
     */
    public static Promise<Path> writeAtomically(Path path, byte[] bytes) {
        ByteBuffer content = ByteBuffer.wrap(snapshot(bytes));
        return FileThreads.write(path, () -> AtomicFile.replace(path, content));
    }

    /** Writes text as UTF-8; see {@link #writeAtomically(Path, byte[])}. */
    public static Promise<Path> writeAtomically(Path path, CharSequence text) {
        return writeAtomically(path, text, UTF_8);
    }

    /** Writes text in a charset; see {@link #writeAtomically(Path, byte[])}. */
    public static Promise<Path> writeAtomically(Path path, CharSequence text, Charset charset) {
        String content = snapshot(text, charset);
        return FileThreads.write(path, () -> AtomicFile.replace(path, TextFile.encode(path, content, charset)));
    }

    /**
     * Copies a file, or a directory without its entries.
     *
     * @param source what to copy
     * @param target the path of the copy itself, not of the directory to put it in
     * @param options how to copy, such as {@code REPLACE_EXISTING} and {@code COPY_ATTRIBUTES}
     * @return {@code target}. Rejects with {@link java.nio.file.FileAlreadyExistsException} if that exists and is not
     *     to be replaced.
     * @see Files#copy(Path, Path, CopyOption...)
     */
    public static Promise<Path> copy(Path source, Path target, CopyOption... options) {
        CopyOption[] mode = checked(options);
        return between(source, Turn.Use.READ, target, () -> Files.copy(source, target, mode));
    }

    /**
     * Moves or renames a file or a directory. On Windows, a move that is refused because a file is open elsewhere is
     * tried again for about a second, or until it is cancelled.
     *
     * @param source what to move
     * @param target its new path, not that of the directory to put it in
     * @param options how to move, such as {@code REPLACE_EXISTING} and {@code ATOMIC_MOVE}
     * @return {@code target}. Rejects with {@link java.nio.file.FileAlreadyExistsException} if that exists and is not
     *     to be replaced.
     * @see Files#move
     */
    public static Promise<Path> move(Path source, Path target, CopyOption... options) {
        CopyOption[] mode = checked(options);
        return between(source, Turn.Use.ENTRY, target, () -> Renames.move(source, target, mode));
    }

    /**
     * Deletes a file, a link or an empty directory.
     *
     * @param path what to delete
     * @return a promise that fulfils once it is gone. Rejects with {@link java.nio.file.NoSuchFileException} if it is
     *     missing, and with {@link java.nio.file.DirectoryNotEmptyException} if it has entries.
     * @see Files#delete
     */
    public static Promise<@Nullable Void> delete(Path path) {
        return FileThreads.<@Nullable Void>write(path, withoutValue(() -> Files.delete(path)));
    }

    /**
     * Deletes a file, or a directory and all below it. The first failure, or a cancel, stops the work and leaves the
     * rest in place. It goes by path, so don't use it where an untrusted process could swap a directory for a link
     * meanwhile.
     *
     * @param root what to delete
     * @param options with none, a link is deleted and its target left alone; with {@link FileVisitOption#FOLLOW_LINKS},
     *     a linked directory is emptied first
     * @return a promise that fulfils once all is gone. Rejects with {@link java.nio.file.NoSuchFileException} if {@code
     *     root} is missing, and with {@link java.nio.file.FileSystemLoopException} if followed links form a cycle.
     * @throws IllegalArgumentException if {@code root} is the empty path, which means the working directory
     */
    public static Promise<@Nullable Void> deleteTree(Path root, FileVisitOption... options) {
        if (requireNonNull(root, "root is null; pass the directory's Path")
                .toString()
                .isEmpty()) {
            throw new IllegalArgumentException(
                    "root is the empty path, which would delete the working directory; pass the directory's name");
        }
        Set<FileVisitOption> mode = Set.copyOf(Arrays.asList(checked(options)));
        return FileThreads.<@Nullable Void>write(root, withoutValue(() -> Directories.deleteTree(root, mode)));
    }

    /**
     * Creates a directory and its missing parents. It may exist already.
     *
     * @param directory the directory that is to exist
     * @param attributes what each new directory is created with, such as permissions
     * @return {@code directory}. Rejects with a {@link FileSystemException} if a file is in the way.
     * @see Files#createDirectories
     */
    public static Promise<Path> createDirectories(Path directory, FileAttribute<?>... attributes) {
        FileAttribute<?>[] initial = checked(attributes);
        return FileThreads.write(directory, () -> {
            // Before Java 19 the JDK refuses a link to a directory.
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(directory, initial);
            }
            return directory;
        });
    }

    /** Reads a file's size, times and kind; see {@link #readAttributes(Path, Class, LinkOption...)}. */
    public static Promise<BasicFileAttributes> readAttributes(Path path, LinkOption... options) {
        return readAttributes(path, BasicFileAttributes.class, options);
    }

    /**
     * Reads a file's attributes of one type.
     *
     * @param path the file to examine
     * @param type which attributes, such as {@code PosixFileAttributes.class}
     * @param options with {@code NOFOLLOW_LINKS}, those of a link itself and not of its target
     * @return the attributes. Rejects with {@link java.nio.file.NoSuchFileException} if the file is missing, and with
     *     {@link UnsupportedOperationException} if its file system has none of this type.
     * @see Files#readAttributes(Path, Class, LinkOption...)
     */
    public static <A extends BasicFileAttributes> Promise<A> readAttributes(
            Path path, Class<A> type, LinkOption... options) {
        requireNonNull(type, "type is null; leave it out for BasicFileAttributes");
        LinkOption[] mode = checked(options);
        return FileThreads.inTurn(path, () -> Files.readAttributes(path, type, mode));
    }

    /**
     * Finds out whether a file exists.
     *
     * @param path the file to look for
     * @param options with {@code NOFOLLOW_LINKS}, a link counts even if its target is missing
     * @return true if it exists; false if it does not, or if that can't be found out
     * @see Files#exists
     */
    public static Promise<Boolean> exists(Path path, LinkOption... options) {
        LinkOption[] mode = checked(options);
        return FileThreads.inTurn(path, () -> Files.exists(path, mode));
    }

    /**
     * Lists a directory, one level deep. For a very large one, or a tree, use {@link #walk(Path, int,
     * FileVisitOption...)}.
     *
     * @param directory the directory to list
     * @return its entries, each resolved against it, as a sorted list that can't be changed. Rejects with {@link
     *     java.nio.file.NotDirectoryException} if it is a file.
     * @see Files#list
     */
    public static Promise<List<Path>> list(Path directory) {
        return FileThreads.run(directory, () -> Directories.list(directory), new Turn(directory, Turn.Use.OPEN));
    }

    /**
     * Opens a file for reading and writing by position. The caller must close it, best with {@code Promise.using}. A
     * file that nobody receives, as after a cancel or a timeout, is closed here.
     *
     * <pre>{@code
     * Promise.using(AsyncFiles.open(path), file -> file.read(header, 0), AsyncFile::close);
     * }</pre>
     *
     * @param path the file to open
     * @param options how to open it; with none, for reading
     * @return the open file. Rejects with {@link UnsupportedOperationException} on a file system without file channels.
     * @throws IllegalArgumentException if the options have {@code APPEND}
     * @see java.nio.channels.FileChannel#open(Path, OpenOption...)
     */
    public static Promise<AsyncFile> open(Path path, OpenOption... options) {
        OpenOption[] mode = checked(options);
        if (Arrays.asList(mode).contains(APPEND)) {
            throw new IllegalArgumentException(
                    "APPEND is no option for a file written by position; write at size(), or use AsyncFiles.write");
        }
        return AsyncFile.open(path, mode);
    }

    /** Either file may be the one at fault, so an error names both. */
    private static Promise<Path> between(Path source, Turn.Use use, Path target, Work<Path> work) {
        requireNonNull(target, "target is null; pass the new file's Path");
        return FileThreads.write(new Turn(source, use, target), () -> {
            try {
                return work.call();
            } catch (IOException error) {
                throw FileErrors.naming(source, target, error);
            }
        });
    }

    private static byte[] snapshot(byte[] bytes) {
        return requireNonNull(bytes, "bytes is null; pass an empty array for an empty file")
                .clone();
    }

    private static String snapshot(CharSequence text, Charset charset) {
        if (!requireNonNull(charset, "charset is null; leave it out for UTF-8").canEncode()) {
            throw new IllegalArgumentException(charset + " can only be read; write with another charset");
        }
        return requireNonNull(text, "text is null; pass \"\" for an empty file").toString();
    }

    /** A copy without nulls, which the caller can't change while the call is queued. */
    private static <T> T[] checked(T[] options) {
        T[] copy = requireNonNull(options, "options is null; leave it out").clone();
        for (T option : copy) {
            requireNonNull(option, "an option is null; leave it out");
        }
        return copy;
    }

    /** A checked copy: the JDK would find these faults only later, on a file thread (E6). */
    private static OpenOption[] forWriting(OpenOption[] options) {
        List<OpenOption> given = Arrays.asList(checked(options));
        if (given.contains(READ)) {
            throw new IllegalArgumentException("READ is no option for a write; leave it out");
        }
        if (given.contains(APPEND) && given.contains(TRUNCATE_EXISTING)) {
            throw new IllegalArgumentException("APPEND and TRUNCATE_EXISTING contradict each other; pass one of them");
        }
        return options.clone();
    }

    /** Streams the lines of a UTF-8 file; see {@link #lines(Path, Charset)}. */
    public static AsyncStream<String> lines(Path path) {
        return lines(path, UTF_8);
    }

    /**
     * Streams the lines of a file of any size. LF, CRLF and CR end a line, and one leading byte-order mark is dropped.
     *
     * <pre>{@code
     * AsyncFiles.lines(log, UTF_8).filter(line -> line.startsWith("ERROR")).forEach(System.out::println);
     * }</pre>
     *
     * <p>Bytes that are not valid in {@code charset} fail the stream with a {@link CharacterCodingException}, and a line
     * longer than 64 MiB with a {@link FileSystemException}. The lines before the fault are delivered first.
     *
     * @param path the file to read
     * @param charset the charset that it was saved in
     * @return the lines, without their endings. The stream fails with {@link java.nio.file.NoSuchFileException} if
     *     there is no such file.
     * @see Files#lines(Path, Charset)
     */
    public static AsyncStream<String> lines(Path path, Charset charset) {
        return LineSource.stream(path, charset);
    }

    /** Streams a file in chunks of 64 KiB; see {@link #chunks(Path, int)}. */
    public static AsyncStream<byte[]> chunks(Path path) {
        return chunks(path, ChunkSource.DEFAULT_BYTES);
    }

    /**
     * Streams a file of any size in arrays. Only the last can be shorter, and none is empty.
     *
     * @param path the file to read
     * @param size the bytes in each array
     * @return the arrays, each the consumer's to keep
     * @throws IllegalArgumentException if {@code size} is not from 1 to 1 GiB
     */
    public static AsyncStream<byte[]> chunks(Path path, int size) {
        return ChunkSource.stream(path, size);
    }

    /** Streams a whole tree; see {@link #walk(Path, int, FileVisitOption...)}. */
    public static AsyncStream<Path> walk(Path start, FileVisitOption... options) {
        return walk(start, Integer.MAX_VALUE, options);
    }

    /**
     * Streams {@code start} and what lies up to {@code maxDepth} levels below it, each directory before its entries.
     * Links are followed only with {@link FileVisitOption#FOLLOW_LINKS}. An entry deleted meanwhile is no error.
     *
     * <p>A directory that can't be read fails the stream, after the paths before it. To go on past one, walk each
     * directory with a {@code maxDepth} of 1: entries at that depth are listed but never examined.
     *
     * @param start the first path, against which the others are resolved
     * @param maxDepth how many levels to go down; 0 gives {@code start} alone
     * @param options whether to follow links; a cycle of them fails the stream with
     *     {@link java.nio.file.FileSystemLoopException}
     * @return the paths
     * @throws IllegalArgumentException if {@code maxDepth} is negative
     * @see Files#walk(Path, int, FileVisitOption...)
     */
    public static AsyncStream<Path> walk(Path start, int maxDepth, FileVisitOption... options) {
        return WalkSource.stream(start, maxDepth, List.of(checked(options)).contains(FileVisitOption.FOLLOW_LINKS));
    }

    /**
     * Streams the changes to the entries of one directory. With no {@code kinds}, these are creation, modification and
     * deletion.
     *
     * <p>An {@link java.nio.file.StandardWatchEventKinds#OVERFLOW OVERFLOW} event means that changes were missed, so
     * look at the directory afresh. <b>The first event is always one</b>, with a count of 0: it says that watching has
     * begun. Waiting for a change takes no file thread and doesn't hold virtual time. On macOS the JDK polls, so
     * events come seconds late.
     *
     * <p>Closing the loop ends a watch that a body, {@code forEach} or a like call is reading. If you call {@code next()}
     * yourself, close the stream too.
     *
     * @param dir the directory to watch
     * @param kinds the kinds of event to give
     * @return the events, each with the entry's name as its context. The stream fails as that of {@link #watchTree} does.
     * @throws IllegalArgumentException if {@code OVERFLOW} is the only kind
     * @see Path#register(java.nio.file.WatchService, WatchEvent.Kind...)
     */
    public static AsyncStream<WatchEvent<?>> watch(Path dir, WatchEvent.Kind<?>... kinds) {
        return DirectoryWatch.stream(dir, kinds);
    }

    /**
     * Streams the changes in a directory and in all directories below it. The context of each event is a path relative
     * to {@code root}.
     *
     * <pre>{@code
     * AsyncFiles.watchTree(sources).forEach(event -> {
     *     if (event.kind() == OVERFLOW) {
     *         rebuildAll();
     *     } else {
     *         rebuild(sources.resolve((Path) event.context()));
     *     }
     * });
     * }</pre>
     *
     * <p>A directory that is made, moved in or renamed later is watched too. What it holds by then is reported after
     * it, as created, so no file is missed, though one may be reported twice. If {@code kinds} has modification but not
     * creation, those files are reported as modified. The deletion of a directory, which is also what moving it away
     * gives, stands for all that it held. Events keep their order within a directory, but not between directories.
     * New directories are watched only as the stream is read, and a file that comes and goes before then leaves no event.
     *
     * <p>An {@link java.nio.file.StandardWatchEventKinds#OVERFLOW OVERFLOW} event, whose context is null, means that
     * changes were missed anywhere in the tree, so look at it afresh. Every directory is watched again by then. <b>The
     * first event is always one</b>, with a count of 0: it says that watching has begun.
     *
     * <p>A symbolic link is an entry like a file, and is followed only if it is {@code root}. A directory that the
     * process may not read is left out until it may. Cancelling a read or closing the stream gives up every watch.
     * Waiting takes no file thread and doesn't hold virtual time.
     *
     * @param root the top of the tree
     * @param kinds the kinds of event to give; with none, creation, modification and deletion
     * @return the events. The stream fails with {@link java.nio.file.NoSuchFileException} or
     *     {@link java.nio.file.NotDirectoryException} if {@code root} is no directory, with {@link FileSystemException}
     *     if the system allows no more watches, and with {@link UnsupportedOperationException} on a file system that
     *     can't watch. Within a second of {@code root} being moved, deleted or replaced, it fails with
     *     {@link java.nio.file.NoSuchFileException}, which stands for the changes not yet given.
     * @throws IllegalArgumentException if {@code OVERFLOW} is the only kind
     */
    public static AsyncStream<WatchEvent<?>> watchTree(Path root, WatchEvent.Kind<?>... kinds) {
        return TreeWatch.stream(root, kinds);
    }
}
