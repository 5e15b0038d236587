package dev.thenable.samples;

import static dev.thenable.promise.Async.await;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Counts the words under a directory. File threads read, the compute pool counts, and the event loop adds up. Only the
 * loop touches the totals and the progress display, so nothing here needs a lock (T1).
 */
final class WordCount {
    private final Words total = new Words();
    private final Charset charset;
    private final Progress progress;

    WordCount(Charset charset, Progress progress) {
        this.charset = charset;
        this.progress = progress;
    }

    /** At most {@code concurrency} files are in memory at once, however large the tree. */
    Words countTree(Path dir, int concurrency) throws Exception {
        FileTree tree = FileTree.walk(dir);
        tree.skipped().forEach(progress::skipped);

        List<Path> files = tree.files();
        progress.start(files.size());
        await(Promise.mapConcurrent(files, concurrency, this::countFile));
        return total;
    }

    private Promise<@Nullable Void> countFile(Path file) {
        return AsyncFiles.readString(file, charset)
                .then(text -> Promise.compute(() -> Words.in(requireText(text))))
                .thenAccept(total::add)
                .catchError(IOException.class, error -> skip(file, error))
                .andFinally(progress::advance);
    }

    /** Binary data can happen to be valid in a charset, but text has no NUL. */
    private static String requireText(String text) throws CharacterCodingException {
        if (text.indexOf('\0') >= 0) {
            throw new CharacterCodingException();
        }
        return text;
    }

    private @Nullable Void skip(Path file, IOException error) {
        String reason = error instanceof CharacterCodingException
                ? "binary, or text that is not " + charset + " (see --charset)"
                : FileTree.reasonFor(error);
        progress.skipped(file, reason);
        return null;
    }
}
