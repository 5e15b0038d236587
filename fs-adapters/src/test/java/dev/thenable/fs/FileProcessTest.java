package dev.thenable.fs;

import static dev.thenable.promise.Async.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What only shows in a process of its own: being killed, and a low limit on open files. */
@DisabledOnOs(OS.WINDOWS)
class FileProcessTest {
    @TempDir
    Path dir;

    private Process child;

    @AfterEach
    void endTheChild() throws InterruptedException {
        if (child != null) {
            child.destroyForcibly().waitFor();
        }
    }

    @RepeatedTest(3)
    void killedWriterLeavesOneContentWhole() throws Exception {
        Path file = dir.resolve("file");
        start(Rewriter.class, file);
        Awaitility.await().atMost(ofSeconds(30)).pollInterval(ofMillis(2)).until(() -> log().contains("rewriting"));

        assertThat(child.destroyForcibly().waitFor()).as("killed by signal 9").isEqualTo(128 + 9);

        String left = Files.readString(file);
        assertThat(Rewriter.CONTENTS.contains(left))
                .as("%d characters are one content", left.length())
                .isTrue();
    }

    @Test
    @Tag("large")
    void hundredThousandReadsAndTenThousandWritesFitInAThousandDescriptors() throws Exception {
        start(Crowd.class, dir);

        assertThat(child.waitFor(50, TimeUnit.SECONDS)).isTrue();
        assertThat(child.exitValue()).as(log()).isZero();
    }

    static final class Rewriter {
        static final List<String> CONTENTS = List.of("a".repeat(2_000_000), "b".repeat(1_000_000));

        public static void main(String[] args) {
            for (int round = 0; round < 2_000; round++) {
                Promise.gather(CONTENTS.stream()
                                .map(text -> AsyncFiles.writeAtomically(Path.of(args[0]), text))
                                .toList())
                        .join();
                System.out.println("rewriting");
            }
        }
    }

    static final class Crowd {
        public static void main(String[] args) throws Exception {
            Path source = Files.writeString(Path.of(args[0], "source"), "content");
            Async.run(() -> {
                var reads = Stream.generate(() -> AsyncFiles.readString(source))
                        .limit(100_000)
                        .toList();
                var writes = IntStream.range(0, 10_000)
                        .mapToObj(i -> AsyncFiles.writeString(source.resolveSibling("f" + i), "x"))
                        .toList();
                var all = await(Promise.gather(Promise.gather(reads), Promise.gather(writes)));

                assertThat(Collections.frequency(all._1(), "content")).isEqualTo(100_000);
                assertThat(all._2())
                        .hasSize(10_000)
                        .allMatch(written -> written.toFile().length() == 1);
                assertThat(Thread.activeCount()).isLessThan(FileThreads.MAX_THREADS + 10);
            });
        }
    }

    /** The shell replaces itself with the JVM, so the process is the JVM's. */
    private void start(Class<?> main, Path argument) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        child = new ProcessBuilder(
                        "sh",
                        "-c",
                        "ulimit -n 1024 && exec \"$@\"",
                        "sh",
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-cp",
                        System.getProperty("java.class.path"),
                        main.getName(),
                        argument.toString())
                .redirectErrorStream(true)
                .redirectOutput(dir.resolve("log").toFile())
                .start();
    }

    private String log() throws IOException {
        return Files.readString(dir.resolve("log"));
    }
}
