package dev.thenable.soak;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** The soak's work on files. */
final class FileScenarios {
    /** The file that is not there, for a trial that may be gone by the time it is told so. */
    static final String MISSING_UNHEARD = "missing-unheard";

    /** Long enough that twenty of them take several reads. */
    private static final String LINE = "x".repeat(2_000);

    private final Path text;
    private final Path scratch;
    private final AtomicLong written = new AtomicLong();

    FileScenarios(Path dir) throws IOException {
        text = Files.write(dir.resolve("text"), Collections.nCopies(200, LINE));
        scratch = Files.createDirectory(dir.resolve("scratch"));
    }

    Map<String, Scenario> all() {
        return Map.of("write", this::write, "open", this::open, "lines", this::lines);
    }

    List<Path> leftOver() throws IOException {
        try (Stream<Path> files = Files.list(scratch)) {
            return files.toList();
        }
    }

    /** If the release didn't wait for a cancelled write (C4), its file would be left over. */
    private Promise<Integer> write(Trial trial) {
        Path path = scratch.resolve("file-" + written.incrementAndGet());
        String content = LINE.repeat(trial.size);
        return Promise.using(
                Promise.resolve(trial.lease()),
                release -> (trial.oneIn(20)
                                ? AsyncFiles.writeAtomically(path, content)
                                : AsyncFiles.writeString(path, content))
                        .map(trial::orFail)
                        .then(AsyncFiles::readString)
                        .map(read -> read.equals(content) ? trial.size : -1),
                release -> AsyncFiles.delete(path)
                        .catchError(NoSuchFileException.class, neverWritten -> null)
                        .andFinally(release::run));
    }

    private Promise<Integer> open(Trial trial) {
        return AsyncFiles.open(scratch.resolve(trial.mayStrandAFailure() ? MISSING_UNHEARD : "missing"))
                .map(impossible -> -1)
                .catchThen(NoSuchFileException.class, expected -> {
                    // Leased only in the use, since a loop that closes during the opening closes the file itself.
                    AtomicReference<Runnable> release = new AtomicReference<>(() -> {});
                    return Promise.using(
                            AsyncFiles.open(text),
                            file -> {
                                release.set(trial.lease());
                                return file.read(ByteBuffer.allocate(trial.size), 7)
                                        .map(trial::orFail);
                            },
                            file -> file.close().andFinally(release.get()::run));
                });
    }

    private Promise<Integer> lines(Trial trial) {
        return AsyncFiles.lines(text)
                .take(trial.size)
                .filter(line -> trial.orFail(line.equals(LINE)))
                .toList()
                .map(List::size);
    }
}
