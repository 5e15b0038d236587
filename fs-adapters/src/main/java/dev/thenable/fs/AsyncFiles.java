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
 * Pending calls run in no particular order: chain those that depend on each other, and wait for a write before the
 * program ends.
 *
 * <p>A failure rejects the promise with an error that names the file. Null or senseless arguments throw at the call
 * (E6). File threads are never interrupted, so a call that has begun runs to its end (C3), unless it says otherwise.
 */
@SuppressWarnings("exports") // users need not read JSpecify
public final class AsyncFiles {
    private AsyncFiles() {}

    /**
     * Reads a whole file. One larger than 1 GiB rejects with a {@link FileSystemException}: before any reading if the
     * file states its size, and on reaching the limit if, like a pipe or a device, it does not. Such a file is also
     * refused on reaching half the maximum heap.
     *
     * @see Files#readAllBytes
     */
    public static Promise<byte[]> readAllBytes(Path path) {
        return FileThreads.run(path, () -> WholeFile.read(path));
    }

    /** Reads a whole file as UTF-8; see {@link #readString(Path, Charset)}. */
    public static Promise<String> readString(Path path) {
        return readString(path, UTF_8);
    }

    /**
     * Reads a whole file of up to 1 GiB as text, dropping one leading byte-order mark. Bytes that are not valid in
     * {@code charset} reject with a {@link CharacterCodingException} that names the file and the charset.
     *
     * @see Files#readString(Path, Charset)
     */
    public static Promise<String> readString(Path path, Charset charset) {
        requireNonNull(charset, "charset is null; leave it out for UTF-8");
        return FileThreads.run(path, () -> TextFile.read(path, charset));
    }

    /**
     * Writes bytes to a file and fulfils with its path. With no options the file is created or replaced. The bytes are
     * copied at the call, so the array may be reused at once.
     *
     * @see Files#write(Path, byte[], OpenOption...)
     */
    public static Promise<Path> write(Path path, byte[] bytes, OpenOption... options) {
        byte[] content = snapshot(bytes);
        OpenOption[] mode = forWriting(options);
        return FileThreads.run(path, () -> Files.write(path, content, mode));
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
     * Writes text, as it is at the call, to a file and fulfils with its path. With no options the file is created or
     * replaced. Text that {@code charset} can't encode rejects with a {@link CharacterCodingException} and leaves the
     * file as it was.
     *
     * @see Files#writeString(Path, CharSequence, Charset, OpenOption...)
     */
    public static Promise<Path> writeString(Path path, CharSequence text, Charset charset, OpenOption... options) {
        String content = snapshot(text, charset);
        OpenOption[] mode = forWriting(options);
        return FileThreads.run(path, () -> TextFile.write(path, content, charset, mode));
    }

    /**
     * Creates or replaces a file so that a reader, even after a crash, finds the old content or the new, whole. The
     * bytes, copied at the call, go to a temporary file beside it, which is forced to the device and renamed.
     *
     * <p>The file keeps its permissions, and its owner and group where the process may set them. A symbolic link is
     * written through. A failure, or a cancel before the rename, leaves the old content and no temporary file.
     */
    public static Promise<Path> writeAtomically(Path path, byte[] bytes) {
        ByteBuffer content = ByteBuffer.wrap(snapshot(bytes));
        return FileThreads.run(path, () -> AtomicFile.replace(path, content));
    }

    /** Writes text as UTF-8; see {@link #writeAtomically(Path, byte[])}. */
    public static Promise<Path> writeAtomically(Path path, CharSequence text) {
        return writeAtomically(path, text, UTF_8);
    }

    /** Writes text in a charset; see {@link #writeAtomically(Path, byte[])}. */
    public static Promise<Path> writeAtomically(Path path, CharSequence text, Charset charset) {
        String content = snapshot(text, charset);
        return FileThreads.run(path, () -> AtomicFile.replace(path, TextFile.encode(path, content, charset)));
    }

    /**
     * Copies a file, or a directory without its entries, and fulfils with the target.
     *
     * @see Files#copy(Path, Path, CopyOption...)
     */
    public static Promise<Path> copy(Path source, Path target, CopyOption... options) {
        CopyOption[] mode = checked(options);
        return between(source, target, () -> Files.copy(source, target, mode));
    }

    /**
     * Moves or renames a file or a directory, and fulfils with the target.
     *
     * @see Files#move
     */
    public static Promise<Path> move(Path source, Path target, CopyOption... options) {
        CopyOption[] mode = checked(options);
        return between(source, target, () -> Files.move(source, target, mode));
    }

    /**
     * Deletes a file, a link or an empty directory.
     *
     * @see Files#delete
     */
    public static Promise<@Nullable Void> delete(Path path) {
        return FileThreads.<@Nullable Void>run(path, withoutValue(() -> Files.delete(path)));
    }

    /**
     * Deletes a file, or a directory and all below it. A link is deleted and its target left alone; with
     * {@link FileVisitOption#FOLLOW_LINKS} a linked directory is emptied first. A missing root rejects. The first
     * failure, or a cancel, stops the work and leaves the rest in place.
     */
    public static Promise<@Nullable Void> deleteTree(Path root, FileVisitOption... options) {
        if (requireNonNull(root, "root is null; pass the directory's Path")
                .toString()
                .isEmpty()) {
            throw new IllegalArgumentException(
                    "root is the empty path, which would delete the working directory; pass the directory's name");
        }
        Set<FileVisitOption> mode = Set.copyOf(Arrays.asList(checked(options)));
        return FileThreads.<@Nullable Void>run(root, withoutValue(() -> Directories.deleteTree(root, mode)));
    }

    /**
     * Creates a directory and its missing parents, and fulfils with its path. It may exist already.
     *
     * @see Files#createDirectories
     */
    public static Promise<Path> createDirectories(Path directory, FileAttribute<?>... attributes) {
        FileAttribute<?>[] initial = checked(attributes);
        return FileThreads.run(directory, () -> {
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
     * Reads a file's attributes of one type, such as {@code PosixFileAttributes}.
     *
     * @see Files#readAttributes(Path, Class, LinkOption...)
     */
    public static <A extends BasicFileAttributes> Promise<A> readAttributes(
            Path path, Class<A> type, LinkOption... options) {
        requireNonNull(type, "type is null; leave it out for BasicFileAttributes");
        LinkOption[] mode = checked(options);
        return FileThreads.run(path, () -> Files.readAttributes(path, type, mode));
    }

    /**
     * Fulfils with whether a file exists: false also if that can't be found out.
     *
     * @see Files#exists
     */
    public static Promise<Boolean> exists(Path path, LinkOption... options) {
        LinkOption[] mode = checked(options);
        return FileThreads.run(path, () -> Files.exists(path, mode));
    }

    /**
     * Fulfils with a directory's entries, each resolved against it, as a sorted list that can't be changed.
     *
     * @see Files#list
     */
    public static Promise<List<Path>> list(Path directory) {
        return FileThreads.run(directory, () -> Directories.list(directory));
    }

    /**
     * Opens a file for reading and writing by position; with no options, for reading. The caller must close it, best
     * with {@code Promise.using}. If the promise is cancelled first, the file is closed here (C5).
     *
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
    private static Promise<Path> between(Path source, Path target, Work<Path> work) {
        requireNonNull(target, "target is null; pass the new file's Path");
        return FileThreads.run(source, () -> {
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
     * Like every stream of this class, it opens the file at the first pull, reads one batch ahead, and closes the file
     * when it ends, fails, or is cancelled or closed.
     *
     * <p>Bytes that are not valid in {@code charset} fail the stream with a {@link CharacterCodingException}, and a line
     * longer than 64 MiB with a {@link FileSystemException}. The lines before the fault are delivered first.
     *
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
     * Streams a file in arrays of {@code size} bytes, which may be up to 1 GiB. Only the last can be shorter, and none is
     * empty. Each is the consumer's to keep.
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
     * @see Files#walk(Path, int, FileVisitOption...)
     */
    public static AsyncStream<Path> walk(Path start, int maxDepth, FileVisitOption... options) {
        return WalkSource.stream(start, maxDepth, List.of(checked(options)).contains(FileVisitOption.FOLLOW_LINKS));
    }

    /**
     * Streams the changes to the entries of one directory, until it is deleted. With no {@code kinds}, these are
     * creation, modification and deletion.
     *
     * <p>An {@link java.nio.file.StandardWatchEventKinds#OVERFLOW OVERFLOW} event means that changes were missed, so
     * look at the directory afresh. <b>The first event is always one</b>, with a count of 0: it says that watching has
     * begun. Waiting for a change takes no file thread and doesn't hold virtual time (O5).
     *
     * @see Path#register(java.nio.file.WatchService, WatchEvent.Kind...)
     */
    public static AsyncStream<WatchEvent<?>> watch(Path dir, WatchEvent.Kind<?>... kinds) {
        return WatchSource.stream(dir, kinds);
    }
}
