package dev.thenable.fs;

import static dev.thenable.testing.Patience.eventually;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class PathOrderTest {
    private static final String MISSING = "no such file";
    private static final String DONE = "done";

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @TempDir
    Path dir;

    private final List<String> names = List.of("a", "b", "c");

    /** A call, and what a program that made the calls one by one would get from it. */
    private record Call(Promise<?> promise, String expected) {}

    /** The first calls of a round are queued behind busy threads, so that a cancel is sure to keep one from starting. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void f1_randomCallsWithCancelsMatchASequentialModel(int seed) throws Exception {
        Random random = new Random(seed);
        Map<String, String> model = new HashMap<>();
        for (int round = 0; round < 5; round++) {
            List<Call> calls = new ArrayList<>();
            var busy = BusyFileThreads.occupyAll();
            try {
                for (int i = 0; i < 60; i++) {
                    if (random.nextInt(4) == 0) {
                        randomCall(random, new HashMap<>(model)).promise().cancel();
                    } else {
                        calls.add(settling(randomCall(random, model)));
                    }
                }
            } finally {
                busy.release();
            }
            for (int i = 0; i < 60; i++) {
                calls.add(settling(randomCall(random, model)));
            }

            assertThat(calls.stream().map(call -> (String) call.promise().join()))
                    .containsExactlyElementsOf(
                            calls.stream().map(Call::expected).toList());
            for (String name : names) {
                Path file = dir.resolve(name);
                assertThat(Files.exists(file) ? Files.readString(file) : null).isEqualTo(model.get(name));
            }
        }
    }

    private static Call settling(Call call) {
        return new Call(
                call.promise()
                        .map(value -> value instanceof String text ? text : DONE)
                        .catchError(NoSuchFileException.class, missing -> MISSING),
                call.expected());
    }

    private Call randomCall(Random random, Map<String, String> model) {
        String name = names.get(random.nextInt(names.size()));
        String other = names.get(random.nextInt(names.size()));
        Path path = spell(name, random);
        String text = random.nextInt(1000) + ";";
        String old = model.get(name);
        String ifPresent = old == null ? MISSING : DONE;
        return switch (random.nextInt(9)) {
            case 0 -> {
                model.put(name, text);
                yield new Call(AsyncFiles.writeString(path, text), DONE);
            }
            case 1 -> {
                model.put(name, text);
                yield new Call(AsyncFiles.writeAtomically(path, text), DONE);
            }
            case 2, 3 -> {
                model.merge(name, text, String::concat);
                yield new Call(AsyncFiles.writeString(path, text, CREATE, APPEND), DONE);
            }
            case 4 -> {
                if (old != null) {
                    model.put(other, old);
                }
                yield new Call(AsyncFiles.copy(path, spell(other, random), REPLACE_EXISTING), ifPresent);
            }
            case 5 -> {
                if (model.remove(name) != null) {
                    model.put(other, old);
                }
                yield new Call(AsyncFiles.move(path, spell(other, random), REPLACE_EXISTING), ifPresent);
            }
            case 6 -> {
                model.remove(name);
                yield new Call(AsyncFiles.delete(path), ifPresent);
            }
            default -> new Call(AsyncFiles.readString(path), old == null ? MISSING : old);
        };
    }

    private Path spell(String name, Random random) {
        Path file = dir.resolve(name);
        Path here = Path.of("").toAbsolutePath();
        return switch (random.nextInt(3)) {
            case 0 -> here.getRoot().equals(file.getRoot()) ? here.relativize(file) : file;
            case 1 -> dir.resolve("..").resolve(dir.getFileName()).resolve(".").resolve(name);
            default -> file;
        };
    }

    @Test
    void f1_largeAppendsFromSeveralThreadsStayWhole() throws IOException {
        Path log = dir.resolve("log");
        List<String> records = IntStream.range(0, 100)
                .mapToObj(i -> "%04d".formatted(i).repeat(5_000))
                .toList();

        Promise.gather(records.stream()
                        .map(record -> Promise.blocking(() -> AsyncFiles.write(log, List.of(record), CREATE, APPEND)
                                .join()))
                        .toList())
                .join();

        assertThat(Files.readAllLines(log).stream().sorted().toList().equals(records))
                .as("every record is whole")
                .isTrue();
    }

    @Test
    void f1_aCancelledCallThatHasBegunKeepsItsTurnAndHoldsUpNoOtherPath() throws Exception {
        Path file = dir.resolve("file");
        var begun = new CountDownLatch(1);
        var mayEnd = new CountDownLatch(1);
        Promise<Path> slow = FileThreads.write(file, () -> {
            begun.countDown();
            mayEnd.await();
            return Files.writeString(file, "slow");
        });
        begun.await();
        slow.cancel();
        Promise<String> read = AsyncFiles.readString(file);
        Promise<Boolean> exists = AsyncFiles.exists(file);
        Promise<List<String>> lines = AsyncFiles.lines(file).toList();

        AsyncFiles.writeString(dir.resolve("other"), "text").join();
        mayEnd.countDown();

        assertThat(read.join()).isEqualTo("slow");
        assertThat(exists.join()).isTrue();
        assertThat(lines.join()).containsExactly("slow");
    }

    @Test
    void l1_aGracefulCloseWaitsForCallsThatWaitTheirTurn() {
        Path log = dir.resolve("log");
        test.loop().execute(() -> {
            for (int i = 0; i < 200; i++) {
                AsyncFiles.writeString(log, "x", CREATE, APPEND);
            }
        });

        assertThat(test.loop().closeGracefully(ofSeconds(30))).isTrue();
        assertThat(log).hasContent("x".repeat(200));
    }

    /** In memory, because for the disk the JDK itself keeps each thread's last path. */
    @Test
    void f1_anIdlePathIsForgotten() throws IOException {
        try (FileSystem memory = Jimfs.newFileSystem(Configuration.unix())) {
            WeakReference<Path> path = useAPath(memory);

            eventually().until(() -> {
                System.gc();
                return path.get() == null;
            });
        }
    }

    private static WeakReference<Path> useAPath(FileSystem files) {
        Path path = files.getPath("/file");
        AsyncFiles.exists(path);
        AsyncFiles.exists(path).cancel();
        AsyncFiles.exists(path).join();
        return new WeakReference<>(path);
    }
}
