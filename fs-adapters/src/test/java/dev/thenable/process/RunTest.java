package dev.thenable.process;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.Patience.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.loop.EventLoop;
import dev.thenable.process.AsyncProcess.Result;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs({OS.LINUX, OS.MAC})
class RunTest extends ProcessFixture {
    private Result run(ProcessBuilder command) throws Exception {
        return outcomeOf(() -> AsyncProcess.run(command));
    }

    /** Cancels a run once it has made the file "ready", and gives the sleepers that its cleanup still finds. */
    private List<ProcessHandle> leftAfterCancelling(String script) throws Exception {
        CompletableFuture<List<ProcessHandle>> left = new CompletableFuture<>();
        Promise<?> run = test.call(() -> AsyncProcess.run(sh(script)).andFinally(() -> left.complete(sleepers())));
        awaitFile("ready");
        run.cancel();
        eventually().until(left::isDone);
        return left.get();
    }

    @Test
    void givesTheExitCodeAndBothOutputsAsUtf8() throws Exception {
        Result result = run(sh("cat; printf 'caf\\303\\251\\r\\n'; printf 'bad \\377' >&2; exit 3"));
        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(result.stdout()).isEqualTo("café\r\n");
        assertThat(result.stderr()).isEqualTo("bad \uFFFD");
    }

    @Test
    void n4_argumentsNeverPassThroughAShell() throws Exception {
        assertThat(run(new ProcessBuilder("printf", "<%s>", "a b", "$HOME; `id` *", ""))
                        .stdout())
                .isEqualTo("<a b><$HOME; `id` *><>");
    }

    @Test
    void theCommandIsCopiedWithItsEnvironmentAndRedirects() throws Exception {
        ProcessBuilder command = sh("cat; echo \"$GREETING ${HOME-nowhere}\" >&2")
                .redirectInput(
                        Files.writeString(folder.resolve("in"), "input\n").toFile())
                .redirectErrorStream(true);
        command.environment().put("GREETING", "hello");
        command.environment().remove("HOME");
        Result result = outcomeOf(() -> {
            Promise<Result> run = AsyncProcess.run(command);
            command.command("false").environment().clear();
            return run;
        });
        assertThat(result.stdout()).isEqualTo("input\nhello nowhere\n");
    }

    @Test
    void n4_readsAChildThatFillsBothPipes() throws Exception {
        Result result = run(sh("yes e | head -c 1000000 >&2; yes o | head -c 1000000; yes e | head -c 1000000 >&2"));
        assertThat(result.stdout().equals("o\n".repeat(500_000))).isTrue();
        assertThat(result.stderr().equals("e\n".repeat(1_000_000))).isTrue();
    }

    @Test
    @Tag("large")
    void n4_failsPast64MibAndStopsTheChild() {
        assertThatThrownBy(() -> run(sh("head -c 67108864 /dev/zero; echo >&2; NAP")))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("64 MiB", "AsyncProcess.start");
    }

    @Test
    void aProgramThatDoesNotExistIsNamed() {
        String program = folder.resolve("missing").toString();
        assertThatThrownBy(() -> run(new ProcessBuilder(program)))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(program);
        assertThatThrownBy(() -> AsyncProcess.run(new ProcessBuilder())).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void n4_getsWhatAHelperWritesAfterTheExit() throws Exception {
        // cat waits for run to close the input, so the exit comes after the start has returned.
        String script = "cat; (" + AFTER_THE_EXIT + "echo late; yes | head -c 200000 >&2) & echo early";

        Result result = run(sh(script));
        assertThat(result.stdout()).isEqualTo("early\nlate\n");
        assertThat(result.stderr()).hasSize(200_000);
        assertThat(run(sh(script).redirectOutput(ProcessBuilder.Redirect.DISCARD))
                        .stderr())
                .hasSize(200_000);
        assertThat(run(sh(script).redirectErrorStream(true)).stdout()).hasSize(200_011);
    }

    @Test
    @Tag("slow")
    void n4_readsOnForAsLongAsAHelperWritesToEitherOutput() throws Exception {
        Result result = run(sh("cat; (for i in 1 2 3 4 5 6; do sleep 0.5; printf $i; done; echo end >&2) &"));
        assertThat(result.stdout()).isEqualTo("123456");
        assertThat(result.stderr()).isEqualTo("end\n");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void n4_cancellingAfterTheExitStopsAHelperThatIsStillWriting() throws Exception {
        assertThat(leftAfterCancelling(
                        "cat; (" + AFTER_THE_EXIT + "NAP & : > ready; while echo; do sleep 0.1; done) &"))
                .isEmpty();
    }

    @Test
    void aCleanupStepWaitsForTheStoppedProcessBeforeATimeoutButNotAfterIt() throws Exception {
        CompletableFuture<Boolean> inside = new CompletableFuture<>();
        CompletableFuture<Boolean> outside = new CompletableFuture<>();
        String script = "trap 'until [ -e go ]; do sleep 0.01; done; : > ended; exit' TERM; : > ready; NAP & wait";
        Promise<Result> run = test.call(() ->
                AsyncProcess.run(sh(script)).andFinally(() -> inside.complete(Files.exists(folder.resolve("ended")))));
        awaitFile("ready");

        assertThatThrownBy(() -> outcomeOf(() -> run.timeout(ofMillis(1))
                        .andFinally(() -> outside.complete(Files.exists(folder.resolve("ended"))))))
                .isInstanceOf(TimeoutException.class);
        assertThat(outside).isCompletedWithValue(false);
        Files.createFile(folder.resolve("go"));
        eventually().until(inside::isDone);
        assertThat(inside).isCompletedWithValue(true);
    }

    @Test
    void aGrandchildThatHoldsThePipeDoesNotHoldUpTheResult() throws Exception {
        List<ProcessHandle> left = new ArrayList<>();
        try {
            assertThat(run(sh("NAP & sleep 0.05; echo done")).stdout()).isEqualTo("done\n");
            eventually().until(() -> left.addAll(sleepers())); // a process shows no command while it loads a program
            assertThat(left).hasSize(1);
            if (OS.LINUX.isCurrentOs()) {
                awaitNoThreadOnAPipe();
            }
        } finally {
            left.forEach(ProcessHandle::destroyForcibly);
            eventually().until(() -> sleepers().isEmpty());
        }
    }

    @Test
    void n4_cancellingAsksFirstAndHasEndedWhenAllHave() throws Exception {
        assertThat(leftAfterCancelling("trap 'echo bye; : > asked; exit' TERM; NAP & (NAP & : > ready; wait) & wait"))
                .isEmpty();
        assertThat(folder.resolve("asked")).exists();
    }

    @Test
    void n4_thoseThatIgnoreSigtermAreKilled() throws Exception {
        assertThat(leftAfterCancelling("trap '' TERM; NAP & : > ready; NAP; NAP"))
                .isEmpty();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void n4_anOrphanIsKnownByThePipeThatItHolds() throws Exception {
        assertThat(leftAfterCancelling("(NAP &); : > ready; NAP")).isEmpty();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aStrangerWhosePipeTheChildHasOpenedIsLeftAlone() throws Exception {
        Process stranger = new ProcessBuilder("sh", "-c", "sleep 0.05; echo; exec cat").start();
        try {
            assertThat(stranger.getInputStream().read()).isEqualTo('\n'); // by now it is older by the clock's ticks
            assertThat(leftAfterCancelling("exec >/proc/" + stranger.pid() + "/fd/1; touch ready; NAP"))
                    .isEmpty();
            assertThat(stranger.isAlive()).isTrue();
        } finally {
            stranger.destroyForcibly().waitFor();
        }
    }

    @Test
    void aTimeoutInABodyStopsIt() {
        assertThatThrownBy(() -> outcomeOf(
                        () -> async(() -> await(AsyncProcess.run(sh("NAP")).timeout(ofMillis(20))))))
                .isInstanceOf(TimeoutException.class);
        test.loop().close();
        assertThat(sleepers()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void l1_aClosingLoopEndsItsRuns(boolean hosted) throws Exception {
        ExecutorService host = Executors.newSingleThreadExecutor();
        try {
            EventLoop loop = hosted ? test.newLoop(EventLoop.builder().host(host)) : test.loop();
            Promise<Result> run = Promise.startOn(loop, () -> AsyncProcess.run(sh("NAP & : > ready; wait")));
            awaitFile("ready");
            closeFully(loop);
            assertThat(sleepers()).isEmpty();
            assertThat(run.state()).isEqualTo(Promise.State.CANCELLED);
        } finally {
            host.shutdown();
        }
    }

    @Test
    void o5_virtualTimeStandsStillMeanwhile() throws Exception {
        EventLoop loop = test.newLoop(EventLoop.builder().virtualTime());
        Promise<Result> run =
                Promise.startOn(loop, () -> AsyncProcess.run(sh("echo hi")).timeout(ofMillis(1)));
        assertThat(run.join().stdout()).isEqualTo("hi\n");
    }

    @Test
    @Tag("slow")
    void twoHundredChildrenAtOnceDoNotStarveFileWork() throws Exception {
        List<Promise<Result>> runs =
                test.call(() -> Stream.generate(() -> AsyncProcess.run(sh("echo >> started; exec NAP")))
                        .limit(200)
                        .toList());
        awaitFile("started");
        eventually().until(() -> Files.size(folder.resolve("started")) == 200);
        assertThat(outcomeOf(() -> AsyncFiles.readAllBytes(folder.resolve("started"))))
                .hasSize(200);
        assertThat(runs).allMatch(run -> run.state() == Promise.State.PENDING);
        runs.forEach(Promise::cancel);
        assertThat(test.loop().closeGracefully(ofSeconds(30))).isTrue();
    }
}
