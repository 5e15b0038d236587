package dev.thenable.fs;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.test.PromiseAssertions.assertRejects;
import static dev.thenable.testing.Patience.eventually;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
@EnabledOnOs(OS.LINUX)
class QuietPipesTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @TempDir
    Path dir;

    private final List<Path> pipes = new ArrayList<>();

    /** Being both ends of a pipe for a moment frees the threads that wait to open it. */
    @AfterEach
    void nothingStaysOpen() {
        eventually().until(() -> {
            for (Path pipe : pipes) {
                FileChannel.open(pipe, READ, WRITE).close();
            }
            return threadsIn("open0") == 0 && OpenFiles.under(dir) == 0;
        });
    }

    /** A close that waited in vain would report that, and the extension would fail the test. */
    @ParameterizedTest
    @ValueSource(strings = {"read", "lines", "open"})
    void f1_l1_pipesWithNoWriterHoldUpNeitherAFileNorAClose(String call) throws Exception {
        List<Promise<?>> waiting = new ArrayList<>();
        for (int i = 0; i <= FileThreads.MAX_THREADS; i++) {
            Path pipe = newPipe();
            waiting.add(async(test.loop(), () -> await(start(call, pipe))));
        }
        eventually().until(() -> threadsIn("open0") == pipes.size());

        assertAFileCanBeUsed();
        test.loop().close();

        assertThat(waiting).allMatch(body -> body.state() == Promise.State.CANCELLED);
    }

    private static Promise<?> start(String call, Path pipe) {
        return switch (call) {
            case "read" -> AsyncFiles.readString(pipe);
            case "lines" -> AsyncFiles.lines(pipe).toList();
            default -> AsyncFiles.open(pipe);
        };
    }

    @Test
    void f1_writesWithNoReaderHoldUpNoFileAndNotTheReadsThatComeLater() throws Exception {
        for (int i = 0; i <= FileThreads.MAX_THREADS; i++) {
            AsyncFiles.writeString(newPipe(), "text");
        }
        eventually().until(() -> threadsIn("open0") == pipes.size());

        assertAFileCanBeUsed();

        assertThat(pipes).allMatch(pipe -> AsyncFiles.readString(pipe).join().equals("text"));
    }

    @Test
    void f1_writesToAPipeKeepTheirOrder() throws Exception {
        Path pipe = newPipe();
        List<String> sent = new ArrayList<>();
        try (var keepsItOpen = FileChannel.open(pipe, READ, WRITE)) {
            for (int i = 0; i < 100; i++) {
                sent.add("line " + i);
                AsyncFiles.write(pipe, List.of("line " + i));
            }

            assertThat(AsyncFiles.lines(pipe).take(100).toList().join()).isEqualTo(sent);
            assertThat(keepsItOpen.isOpen()).isTrue();
        }
    }

    @Test
    void aReadThatTimedOutLetsGoOfAQuietPipe() throws Exception {
        Path pipe = newPipe();
        try (var writer = FileChannel.open(pipe, READ, WRITE)) {
            Promise<String> read = AsyncFiles.readString(pipe);
            eventually().until(() -> OpenFiles.under(dir) == 2);

            assertRejects(TimeoutException.class, read.timeout(ofMillis(1)));

            eventually().until(() -> OpenFiles.under(dir) == 1);
            writer.write(ByteBuffer.wrap(new byte[] {'a', '\n'}));
            assertThat(AsyncFiles.lines(pipe).take(1).toList().join()).containsExactly("a");
        }
    }

    private void assertAFileCanBeUsed() {
        Path file = dir.resolve("file");
        AsyncFiles.writeString(file, "text");
        assertThat(AsyncFiles.readString(file).join()).isEqualTo("text");
    }

    private Path newPipe() throws IOException, InterruptedException {
        Path pipe = dir.resolve("pipe" + pipes.size());
        new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor();
        assertThat(Files.exists(pipe)).isTrue();
        pipes.add(pipe);
        return pipe;
    }

    private static long threadsIn(String method) {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> thread.getKey().getName().startsWith("thenable-io-"))
                .filter(thread -> Arrays.stream(thread.getValue())
                        .anyMatch(frame -> frame.getMethodName().equals(method)))
                .count();
    }
}
