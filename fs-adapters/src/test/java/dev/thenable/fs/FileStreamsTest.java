package dev.thenable.fs;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.FileVisitOption.FOLLOW_LINKS;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncStream;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What lines, chunks and walk have in common, and chunks itself. */
@Timeout(60)
class FileStreamsTest {
    @TempDir
    Path dir;

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @ParameterizedTest
    @ValueSource(ints = {7, 65_536, 300_000, 600_000, 1 << 30})
    void chunksAreFullButForTheLast(int size) throws IOException {
        byte[] content = new byte[600_000];
        new Random(size).nextBytes(content);

        List<byte[]> chunks = AsyncFiles.chunks(Files.write(dir.resolve("data"), content), size)
                .toList()
                .join();

        assertThat(chunks).hasSize((content.length + size - 1) / size);
        assertThat(chunks.subList(0, chunks.size() - 1)).allMatch(chunk -> chunk.length == size);
        ByteBuffer joined = ByteBuffer.allocate(content.length);
        chunks.forEach(joined::put);
        assertThat(joined.array()).isEqualTo(content);
    }

    @Test
    void nothingIsOpenedBeforeTheFirstPull() throws IOException {
        Path late = dir.resolve("late");
        AsyncStream<String> lines = AsyncFiles.lines(late);
        Files.writeString(late, "here");

        assertThat(lines.toList().join()).containsExactly("here");
    }

    @Test
    void missingFileAndDirectoryAsFileAreNamed() {
        Path missing = dir.resolve("missing");
        for (var stream : List.of(AsyncFiles.lines(missing), AsyncFiles.chunks(missing), AsyncFiles.walk(missing, 0))) {
            assertThat(assertRejects(NoSuchFileException.class, stream.toList()))
                    .hasMessage(missing.toString());
        }
        for (var stream : List.of(AsyncFiles.lines(dir), AsyncFiles.chunks(dir))) {
            assertThat(assertRejects(FileSystemException.class, stream.toList()))
                    .hasMessageContaining(dir.toString());
        }
    }

    @Test
    void e6_senselessArgumentsThrowAtTheCall() {
        assertThatThrownBy(() -> AsyncFiles.chunks(dir, 0)).hasMessageContaining("size is 0");
        assertThatThrownBy(() -> AsyncFiles.walk(dir, -1)).hasMessageContaining("maxDepth is -1");
        assertThatThrownBy(() -> AsyncFiles.watch(dir, OVERFLOW)).hasMessageContaining("ENTRY_CREATE");
    }

    @Test
    void worksInAZip() throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(dir.resolve("a.zip"), Map.of("create", "true"))) {
            Path file = Files.writeString(zip.getPath("/text"), "line\n".repeat(100_000));

            assertThat(AsyncFiles.lines(file).toList().join()).hasSize(100_000).containsOnly("line");
            assertThat(AsyncFiles.chunks(file, 100_000).toList().join()).hasSize(5);
            assertThat(AsyncFiles.walk(zip.getPath("/"), FOLLOW_LINKS).toList().join())
                    .containsExactly(zip.getPath("/"), file);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"lines", "chunks", "walk"})
    @EnabledOnOs(OS.LINUX)
    void c5_descriptorIsReleasedHoweverTheStreamStops(String kind) throws Exception {
        Supplier<AsyncStream<?>> streams = longStreams(kind);

        streams.get().toList().join();
        assertThat(OpenFiles.under(dir)).as("after the end").isZero();

        streams.get().take(1).toList().join();
        assertThat(OpenFiles.under(dir)).as("after take").isZero();

        var failure = new IOException("the consumer's");
        assertThat(assertRejects(Throwable.class, streams.get().forEach(item -> {
                    throw failure;
                })))
                .isSameAs(failure);
        assertThat(OpenFiles.under(dir)).as("after a failure").isZero();

        try (AsyncStream<?> stream = streams.get()) {
            stream.next().join();
            assertThat(OpenFiles.under(dir)).as("while open").isPositive();
        }
        OpenFiles.awaitNoneUnder(dir);
    }

    @ParameterizedTest
    @ValueSource(strings = {"lines", "chunks", "walk"})
    @EnabledOnOs(OS.LINUX)
    void c5_cancelThatRacesTheOpenLeavesNoDescriptor(String kind) throws Exception {
        Supplier<AsyncStream<?>> streams = longStreams(kind);
        var random = new Random(5);
        List<AsyncStream<?>> keptFromTheCleaner = new ArrayList<>();
        for (int i = 0; i < 500; i++) {
            AsyncStream<?> stream = streams.get();
            keptFromTheCleaner.add(stream);
            Promise<?> reading = test.call(() -> stream.forEach(item -> {}));
            LockSupport.parkNanos(random.nextInt(3) * 20_000L);
            reading.cancel();
        }

        try {
            OpenFiles.awaitNoneUnder(dir);
        } finally {
            Reference.reachabilityFence(keptFromTheCleaner);
        }
    }

    @Test
    void e3_faultThatWasReadAheadButNeverReachedIsNotReported() throws Exception {
        Path file = Files.write(dir.resolve("bad"), ("good\n".repeat(2_000) + "é!").getBytes(ISO_8859_1));

        assertThat(test.call(() -> AsyncFiles.lines(file).take(1).toList()).join())
                .containsExactly("good");
        test.loop().close();
        assertThat(test.takeReports()).isEmpty();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void quietPipeDeliversWhatItHasAndCanBeLeft() throws Exception {
        Path pipe = dir.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        try (var writer = new RandomAccessFile(pipe.toFile(), "rw");
                AsyncStream<String> lines = AsyncFiles.lines(pipe)) {
            writer.writeBytes("one\r");
            assertThat(lines.next().join()).containsExactly("one");
            writer.writeBytes("\ntwo\n");

            assertThat(lines.take(1).toList().join()).containsExactly("two");
            assertThat(OpenFiles.under(dir)).as("the writer's").isOne();
        }
    }

    /** Each is longer than the two batches that a first pull reads. */
    private Supplier<AsyncStream<?>> longStreams(String kind) throws IOException {
        Path file = Files.writeString(dir.resolve("file"), ("x".repeat(99) + "\n").repeat(10_000));
        for (int i = 0; kind.equals("walk") && i < 1_100; i++) {
            Files.createLink(dir.resolve("entry" + i), file);
        }
        return switch (kind) {
            case "lines" -> () -> AsyncFiles.lines(file);
            case "chunks" -> () -> AsyncFiles.chunks(file);
            default -> () -> AsyncFiles.walk(dir);
        };
    }
}
