package dev.thenable.fs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.util.Objects.requireNonNull;

import dev.thenable.promise.Promise;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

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
 * (E6). File threads are never interrupted, so a call that has begun runs to its end (C3).
 */
public final class AsyncFiles {
    private AsyncFiles() {}

    /**
     * Reads a whole file. One larger than 1 GiB rejects with a {@link FileSystemException}: before any reading if the
     * file states its size, and on reaching the limit if, like a pipe or a device, it does not.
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
        byte[] content = requireNonNull(bytes, "bytes is null; pass an empty array for an empty file")
                .clone();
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
        String content = requireNonNull(text, "text is null; pass \"\" for an empty file")
                .toString();
        if (!requireNonNull(charset, "charset is null; leave it out for UTF-8").canEncode()) {
            throw new IllegalArgumentException(charset + " can only be read; write with another charset");
        }
        OpenOption[] mode = forWriting(options);
        return FileThreads.run(path, () -> TextFile.write(path, content, charset, mode));
    }

    /** A checked copy: the JDK would find these faults only later, on a file thread (E6). */
    private static OpenOption[] forWriting(OpenOption[] options) {
        List<OpenOption> given = Arrays.asList(requireNonNull(options, "options is null; leave it out"));
        given.forEach(option -> requireNonNull(option, "an option is null; leave it out"));
        if (given.contains(READ)) {
            throw new IllegalArgumentException("READ is no option for a write; leave it out");
        }
        if (given.contains(APPEND) && given.contains(TRUNCATE_EXISTING)) {
            throw new IllegalArgumentException("APPEND and TRUNCATE_EXISTING contradict each other; pass one of them");
        }
        return options.clone();
    }
}
