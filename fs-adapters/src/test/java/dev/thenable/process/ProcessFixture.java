package dev.thenable.process;

import static dev.thenable.testing.Patience.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs scripts in a folder of their own, and fails a test that leaves one of its sleepers running. */
abstract class ProcessFixture {
    /** In a subshell, waits until the JVM has collected the script's own shell. */
    static final String AFTER_THE_EXIT = "while kill -0 $$ 2>/dev/null; do sleep 0.01; done; ";

    private static final AtomicInteger TESTS = new AtomicInteger();

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    /** Five minutes and a fraction, by which this test's sleepers are known even as orphans. */
    final String nap = "300.%07d%03d".formatted(ProcessHandle.current().pid(), TESTS.incrementAndGet());

    @TempDir
    Path folder;

    @AfterEach
    void noSleeperIsLeft() {
        List<ProcessHandle> left = sleepers();
        left.forEach(ProcessHandle::destroyForcibly);
        assertThat(left).isEmpty();
    }

    /** In the script, {@code NAP} stands for a command that sleeps for longer than any test. */
    ProcessBuilder sh(String script) {
        return new ProcessBuilder("sh", "-c", script.replace("NAP", "sleep " + nap)).directory(folder.toFile());
    }

    /** Those that sleep, and the shells that are to start them. */
    List<ProcessHandle> sleepers() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains("sleep " + nap))
                .toList();
    }

    /** The JDK's own thread for a child counts too: it waits for those that read. */
    static void awaitNoThreadOnAPipe() {
        eventually()
                .until(() -> Thread.getAllStackTraces().values().stream()
                        .flatMap(Arrays::stream)
                        .noneMatch(frame -> frame.getClassName().startsWith(ProcessOutputs.class.getName())
                                || frame.getClassName().startsWith("java.lang.ProcessImpl")));
    }

    void awaitFile(String name) {
        eventually().until(() -> Files.exists(folder.resolve(name)));
    }

    /** Makes the promise on the loop, and returns or throws its outcome. */
    <T> T outcomeOf(Callable<Promise<T>> start) throws Exception {
        try {
            // Exported on the loop, so that a rejection has its consumer however late this thread comes (E3).
            return test.call(() -> start.call().toCompletableFuture()).get(60, SECONDS);
        } catch (ExecutionException failed) {
            throw failed.getCause() instanceof Exception cause ? cause : failed;
        }
    }
}
