package dev.thenable.bench;

import dev.thenable.bench.Loops.ThenableLoop;
import dev.thenable.fs.AsyncFiles;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Starts reads of 10,000 files of 4 KiB, which are in the page cache, and gathers them. An operation is one gather. */
@State(Scope.Thread)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class SmallReads extends Row {
    private static final int FILES = 10_000;
    private static final int FILE_BYTES = 4096;

    private final List<Path> files = new ArrayList<>();

    /** The executor of the side that has none of its own. */
    @State(Scope.Thread)
    public static class FourThreads {
        final ExecutorService executor = Executors.newFixedThreadPool(4);

        @TearDown
        public void close() {
            executor.shutdownNow();
        }
    }

    @Setup
    public void writeFiles() throws IOException {
        Path directory = Files.createTempDirectory("small-reads");
        for (int i = 0; i < FILES; i++) {
            files.add(Files.write(directory.resolve("file" + i), new byte[FILE_BYTES]));
        }
    }

    @TearDown
    public void deleteFiles() {
        AsyncFiles.deleteTree(Objects.requireNonNull(files.get(0).getParent())).join();
    }

    @Benchmark
    public void thenable(ThenableLoop side) throws Exception {
        CompletableFuture<List<byte[]>> all = new CompletableFuture<>();
        side.loop.execute(() -> Promise.gather(
                        files.stream().map(AsyncFiles::readAllBytes).toList())
                .thenAccept(all::complete)
                .catchAccept(all::completeExceptionally));
        checkSizes(all, bytes -> bytes.length);
    }

    @Benchmark
    public void completableFuture(FourThreads side) throws Exception {
        List<CompletableFuture<byte[]>> reads = files.stream()
                .map(file -> CompletableFuture.supplyAsync(() -> read(file), side.executor))
                .toList();
        CompletableFuture<List<byte[]>> all = CompletableFuture.allOf(reads.toArray(new CompletableFuture<?>[0]))
                .thenApply(
                        ignored -> reads.stream().map(CompletableFuture::join).toList());
        checkSizes(all, bytes -> bytes.length);
    }

    private static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static <T> void checkSizes(CompletableFuture<List<T>> all, ToIntFunction<T> size) throws Exception {
        List<T> contents = all.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        check((long) FILES * FILE_BYTES, contents.stream().mapToInt(size).sum());
    }
}
