package dev.thenable.process;

import static dev.thenable.testing.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs({OS.LINUX, OS.MAC})
class StartTest extends ProcessFixture {
    private static final int MORE_THAN_A_PIPE = 1 << 20;

    private AsyncProcess start(String script) throws Exception {
        return outcomeOf(() -> AsyncProcess.start(sh(script)));
    }

    @Test
    void talksToAChildLineByLine() throws Exception {
        try (AsyncProcess child = start("echo $$; cat; echo bye >&2; exit 4")) {
            assertThat(outcomeOf(child.stdout()::readLine).get()).isEqualTo(Long.toString(child.pid()));
            outcomeOf(() -> child.write(UTF_8.encode("one\n")));
            assertThat(outcomeOf(child.stdout()::readLine).get()).isEqualTo("one");
            outcomeOf(() -> Promise.gather(child.write(UTF_8.encode("two\n")), child.closeInput()));
            assertThat(outcomeOf(child::exit)).isEqualTo(4);
            assertThat(outcomeOf(() -> child.stdout().lines().toList())).containsExactly("two");
            assertThat(outcomeOf(() -> child.stderr().lines().toList())).containsExactly("bye");
            assertThatThrownBy(() -> outcomeOf(() -> child.write(UTF_8.encode("late"))))
                    .hasMessageContaining("closeInput()");
        }
    }

    @Test
    void n4_aReaderThatComesAfterTheExitGetsWhatAHelperWrites() throws Exception {
        try (AsyncProcess child = start("read go; exec 3<&0; (cat <&3; yes | head -n 100000) &")) {
            outcomeOf(() -> child.write(UTF_8.encode("go\n")));
            assertThat(outcomeOf(child::exit)).isZero(); // which ends the input that the helper waits on
            assertThat(outcomeOf(() -> child.stdout().lines().toList())).hasSize(100_000);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void n4_theOutputsEndThoughASilentDescendantHoldsThem() throws Exception {
        try (AsyncProcess child = start("read go; NAP & printf done")) {
            outcomeOf(child::closeInput);
            assertThat(outcomeOf(() -> child.stdout().lines().toList())).containsExactly("done");
            assertThat(outcomeOf(child.stderr()::readLine).isEmpty()).isTrue();
            assertThat(sleepers()).hasSize(1);
            outcomeOf(child::closeAsync);
        }
    }

    @Test
    void aProcessThatIsNeitherReadNorClosedKeepsNoThreadAfterItsExit() throws Exception {
        AsyncProcess child = start("head -c 60000 /dev/zero");
        assertThat(outcomeOf(child::exit)).isZero();
        awaitNoThreadOnAPipe();
        assertThat(outcomeOf(() -> child.stdout().readExactly(60_000))).hasSize(60_000);
    }

    @Test
    void aWriteToAChildThatExitsBeforeReadingRejects() throws Exception {
        try (AsyncProcess child = start("exit 0")) {
            assertThatThrownBy(() -> outcomeOf(() -> child.write(ByteBuffer.allocate(MORE_THAN_A_PIPE))))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("takes no more input");
            outcomeOf(child::closeInput);
        }
    }

    @Test
    void aCancelledWriteIsWholeOrAbsent() throws Exception {
        try (AsyncProcess child =
                start("dd bs=1 count=1 of=/dev/null; : > reading;" + " until [ -e go ]; do sleep 0.01; done; wc -c")) {
            Promise<?> begun = test.call(() -> child.write(ByteBuffer.allocate(1 + MORE_THAN_A_PIPE)));
            Promise<?> queued = test.call(() -> child.write(ByteBuffer.allocate(10)));
            Promise<?> closing = test.call(child::closeInput);
            awaitFile("reading");
            begun.cancel();
            queued.cancel();
            closing.cancel();
            Files.createFile(folder.resolve("go"));
            assertThat(outcomeOf(child.stdout()::readLine).get().strip()).isEqualTo("" + MORE_THAN_A_PIPE);
        }
    }

    @Test
    void aStuckWriteOrReadDoesNotHoldUpTheRelease() throws Exception {
        AsyncProcess child = start("NAP");
        assertThatThrownBy(() -> outcomeOf(() -> Promise.using(
                        Promise.resolve(child),
                        same -> Promise.gather(
                                        same.write(ByteBuffer.allocate(MORE_THAN_A_PIPE)),
                                        same.stdout().readLine(),
                                        same.exit())
                                .timeout(ofMillis(20)),
                        AsyncProcess::closeAsync)))
                .isInstanceOf(TimeoutException.class);
        assertThat(outcomeOf(child::exit)).isEqualTo(143);
    }

    @Test
    void n4_cancellingExitStopsNothing() throws Exception {
        try (AsyncProcess child = start("cat")) {
            assertThatThrownBy(() -> outcomeOf(() -> child.exit().timeout(ofMillis(5))))
                    .isInstanceOf(TimeoutException.class);
            outcomeOf(child::closeInput);
            assertThat(outcomeOf(child::exit)).isZero();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void n4_closingStopsAGrandchildThatHoldsThePipeOfAChildThatHasExited() throws Exception {
        AsyncProcess child = start("read go; NAP &");
        outcomeOf(child::closeInput);
        assertThat(outcomeOf(child::exit)).isZero();
        eventually().until(() -> sleepers().size() == 1);
        outcomeOf(child::closeAsync);
        assertThat(sleepers()).isEmpty();
        outcomeOf(child::closeAsync);
    }

    @Test
    void l1_aClosingLoopWaitsForACloseEvenIfItWasCancelled() throws Exception {
        AsyncProcess child = start("trap 'sleep 0.1; : > asked; exit' TERM; : > ready; while :; do sleep 0.01; done");
        awaitFile("ready");
        test.run(() -> child.closeAsync().cancel());
        test.loop().close();
        assertThat(folder.resolve("asked")).exists();
    }

    @Test
    @Tag("slow")
    @SuppressWarnings("LockOnNonEnclosingClassLiteral") // which holds the search up
    void n4_aProcessIsAskedFirstEvenIfTheSearchOutlastsTheGrace() throws Exception {
        AsyncProcess child = start("exec NAP");
        synchronized (ProcessTable.class) {
            test.run(child::close);
            eventually()
                    .until(() -> Thread.getAllStackTraces().values().stream()
                            .flatMap(Arrays::stream)
                            .anyMatch(frame -> frame.getClassName().equals(ProcessTable.class.getName())));
            Thread.sleep(2_100); // the grace is real time
        }
        outcomeOf(child::closeAsync);

        assertThat(outcomeOf(child::exit)).as("ended by SIGTERM").isEqualTo(143);
    }

    @Test
    void c5_aCancelledStartClosesItsProcess() throws Exception {
        test.call(() -> {
            Promise<AsyncProcess> starting = AsyncProcess.start(sh(": > ready; NAP"));
            awaitFile("ready"); // holds the loop, so that the process is on its way
            return starting.cancel();
        });
        test.loop().close();
        assertThat(sleepers()).isEmpty();
    }

    @Test
    void aProgramThatDoesNotExistIsNamed() {
        String program = folder.resolve("missing").toString();
        assertThatThrownBy(() -> outcomeOf(() -> AsyncProcess.start(new ProcessBuilder(program))))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(program);
    }
}
