package dev.thenable.threadless;

import static dev.thenable.promise.Async.await;
import static dev.thenable.threadless.ThreadlessFixture.longSleep;
import static dev.thenable.threadless.ThreadlessFixture.pause;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.waitAtMost;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Threadless;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Here and not in promise-core, so that it has both kinds of body: a method reference keeps its thread. */
@Tag("threadless")
@Threadless
class RunMainTest {
    @TempDir
    Path folder;

    @Test
    void a6_withoutASignalItIsRun() throws Exception {
        IOException boom = new IOException("boom");
        int answer = Async.runMain(() -> await(pause().map(nothing -> 42)));
        assertThat(answer).isEqualTo(42);
        assertThatThrownBy(() -> Async.runMain(() -> Promise.reject(boom))).isSameAs(boom);
    }

    @Test
    void a6_noHookKeepsTheResultAfterwards() throws Exception {
        WeakReference<Object> result = new WeakReference<>(Async.runMain(() -> new Object()));
        waitAtMost(10, SECONDS).until(() -> {
            System.gc();
            return result.get() == null;
        });
    }

    @ParameterizedTest
    @EnabledOnOs(OS.LINUX)
    @CsvSource({"INT, threadless, 130", "TERM, threadless, 143", "INT, thread, 130", "TERM, thread, 143"})
    void a6_aSignalCancelsMainAndWaitsForItsCleanupInSilence(String signal, String kind, int status) throws Exception {
        assertThat(runChild(kind, signal)).isEqualTo(new Ended(status, List.of("ready", "cleaned up")));
    }

    /** Had the hook waited, it would have cancelled main, or given up on it in so many words. */
    @ParameterizedTest
    @EnabledOnOs(OS.LINUX)
    @CsvSource({"exit in body", "exit on another thread"})
    void a6_systemExitIsNotDelayed(String program) throws Exception {
        assertThat(runChild(program, "")).isEqualTo(new Ended(7, List.of("ready")));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void a6_systemExitInTheCleanupAfterASignalEndsTheWait() throws Exception {
        assertThat(runChild("exit in cleanup", "TERM").lines()).containsExactly("ready");
    }

    @Test
    @Tag("slow")
    @EnabledOnOs(OS.LINUX)
    void a6_aBodyThatBlocksItsLoopDoesNotKeepTheJvm() throws Exception {
        Ended ended = runChild("stuck", "INT");
        assertThat(ended.status()).isEqualTo(130);
        assertThat(ended.lines()).last().asString().contains("Promise.blocking");
    }

    private record Ended(int status, List<String> lines) {}

    private Ended runChild(String program, String signal) throws Exception {
        Path output = folder.resolve("output");
        // A background shell ignores SIGINT, its children inherit that, and a JVM then leaves it ignored.
        Process child = new ProcessBuilder(
                        "env",
                        "--default-signal=INT,TERM",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Child.class.getName(),
                        program)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            if (!signal.isEmpty()) {
                waitAtMost(30, SECONDS).until(() -> Files.readString(output).contains("ready"));
                Process kill = new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + child.pid()).start();
                assertThat(kill.waitFor()).isZero();
            }
            assertThat(child.waitFor(30, SECONDS)).as("the child exited").isTrue();
            return new Ended(child.exitValue(), Files.readAllLines(output));
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    static final class Child {
        public static void main(String[] args) throws Exception {
            switch (args[0]) {
                case "threadless" ->
                    Async.runMain(() -> {
                        Thread own = Thread.currentThread();
                        boolean hasNoThread = await(pause().map(nothing -> Thread.currentThread() == own));
                        try {
                            System.out.println(hasNoThread ? "ready" : "ready, but on a thread");
                            await(longSleep());
                        } finally {
                            await(pause());
                            await(Promise.blocking(() -> System.out.println("cleaned up")));
                        }
                    });
                case "thread" -> Async.runMain(Child::waitAndCleanUp);
                case "exit in body" -> Async.runMain(Child::exit);
                case "exit on another thread" -> Async.runMain(Child::exitOnAnotherThread);
                case "exit in cleanup" -> Async.runMain(Child::exitInCleanup);
                case "stuck" -> Async.runMain(Child::blockTheLoop);
                default -> throw new IllegalArgumentException(args[0]);
            }
            System.out.println("returned");
        }

        private static void waitAndCleanUp() throws Exception {
            try {
                System.out.println("ready");
                await(longSleep());
            } finally {
                await(pause());
                await(Promise.blocking(() -> System.out.println("cleaned up")));
            }
        }

        private static void exit() {
            System.out.println("ready");
            System.exit(7);
        }

        private static void exitOnAnotherThread() throws Exception {
            EventLoop.current().execute(() -> new Thread(() -> System.exit(7)).start());
            waitAndCleanUp();
        }

        private static void exitInCleanup() throws Exception {
            try {
                System.out.println("ready");
                await(longSleep());
            } finally {
                System.exit(7);
            }
        }

        private static void blockTheLoop() throws Exception {
            System.out.println("ready");
            new CountDownLatch(1).await();
        }
    }
}
