package dev.thenable.samples;

import static dev.thenable.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

@EnabledOnOs({OS.LINUX, OS.MAC})
class JobsTest {
    /** The fraction tells this JVM's sleepers from all others. */
    private static final String NAP = "sleep 301." + ProcessHandle.current().pid();

    @TempDir
    Path dir;

    @AfterEach
    void noProcessIsLeft() {
        List<ProcessHandle> left = sleepers();
        left.forEach(ProcessHandle::destroyForcibly);
        assertThat(left).isEmpty();
    }

    private static List<ProcessHandle> sleepers() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").endsWith(NAP))
                .toList();
    }

    private Path file(String text) throws IOException {
        return Files.writeString(dir.resolve("jobs.txt"), text);
    }

    private static Run jobs(Object... args) {
        var out = new StringWriter();
        var err = new StringWriter();
        int exitCode = new CommandLine(new Jobs())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(Stream.of(args).map(String::valueOf).toArray(String[]::new));
        return new Run(exitCode, out.toString(), err.toString());
    }

    @Test
    void prefixesOutputAndShowsProgressAndASummary() throws IOException {
        Run run = jobs(file("# a comment\ncat; echo 'a b' | tr a c\n\necho oops >&2; exit 3\n"), "--concurrency", 1);
        assertThat(run.lines())
                .containsExactly(
                        "[2] | c b",
                        "[2] ok (1 of 2 done)",
                        "[4] exit code 3 (2 of 2 done)",
                        "line 4, exit code 3: echo oops >&2; exit 3",
                        "jobs: 2 ok: 1 failed: 1");
        assertThat(run.err().lines()).containsExactly("[4] | oops");
        assertThat(run.exitCode()).isEqualTo(1);
    }

    @Test
    void runsSeveralAtOnce() throws IOException {
        String meet = "cd '" + dir + "'; touch %s; until [ -e %s ]; do sleep 0.01; done\n";
        Path file = file(meet.formatted("a", "b") + meet.formatted("b", "a"));
        assertThat(jobs(file, "--concurrency", 2, "--timeout", 20).exitCode()).isZero();
    }

    @Test
    void aTryThatTimesOutIsStoppedWithItsBackgroundCommandsAndRetried() throws IOException {
        Path file = file(NAP + " >/dev/null 2>&1 &");
        assertThat(jobs(file, "--timeout", 1, "--retries", 1).lines())
                .containsExactly(
                        "[1] timed out after 1 s, retry 1 of 1",
                        "[1] timed out after 1 s (1 of 1 done)",
                        "line 1, timed out after 1 s: " + NAP + " >/dev/null 2>&1 &",
                        "jobs: 1 ok: 0 failed: 1");
    }

    @Test
    void aRetryThatSucceedsIsTheLast() throws IOException {
        Path file = file("cd '" + dir + "'; [ -e tried ] || { touch tried; exit 3; }");
        assertThat(jobs(file, "--retries", 2).lines())
                .containsExactly("[1] exit code 3, retry 1 of 2", "[1] ok (1 of 1 done)", "jobs: 1 ok: 1 failed: 0");
    }

    @Test
    void readsFilesAsPeopleSaveThem() throws IOException {
        String text = "echo café\r\n \r\necho two";
        Run clean = jobs(file("echo café\n\necho two\n"), "--concurrency", 1);
        assertThat(clean.lines()).contains("[1] | café", "[3] | two");
        assertThat(jobs(file("\uFEFF" + text), "--concurrency", 1)).isEqualTo(clean);
        Path wide = Files.writeString(dir.resolve("wide.txt"), text, UTF_16);
        assertThat(jobs(wide, "--concurrency", 1, "--charset", "UTF-16")).isEqualTo(clean);
    }

    @Test
    void aFileThatCannotBeReadRunsNothingAndNamesTheFix() throws IOException {
        for (Path wide : List.of(
                Files.writeString(dir.resolve("marked.txt"), "echo one", UTF_16),
                Files.writeString(dir.resolve("unmarked.txt"), "echo one", UTF_16LE))) {
            Run run = jobs(wide);
            assertThat(run.err()).contains("is not UTF-8", "--charset");
            assertThat(run.out()).isEmpty();
            assertThat(run.exitCode()).isEqualTo(2);
        }
        assertThat(jobs(dir.resolve("missing")).err()).contains("no such file");
        assertThat(jobs(file(""), "--concurrency", 0).err()).contains("--concurrency is 0");
    }

    /** A terminal signals the whole process group, which here is a new one that {@code setsid} makes for the child. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void a6_ctrlCLeavesNoProcessAndPrintsNoStackTrace() throws Exception {
        Path file = file(NAP + " >/dev/null 2>&1 & " + NAP + "\n" + NAP + " &\n");
        Path output = dir.resolve("output");
        List<String> command = new ArrayList<>(List.of("setsid", "env", "--default-signal=INT"));
        command.addAll(SampleJvm.command(Main.class, file.toString()));
        Process child = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            eventually().pollInterval(ofMillis(50)).until(() -> sleepers().size() == 3);
            assertThat(new ProcessBuilder("sh", "-c", "kill -s INT -- -" + child.pid())
                            .start()
                            .waitFor())
                    .isZero();
            assertThat(child.waitFor(30, SECONDS)).isTrue();
            assertThat(child.exitValue()).isEqualTo(130);
            assertThat(SampleJvm.withoutStallReports(Files.readString(output))).doesNotContain("Exception");
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    static final class Main {
        public static void main(String[] args) {
            System.exit(new CommandLine(new Jobs()).execute(args));
        }
    }
}
