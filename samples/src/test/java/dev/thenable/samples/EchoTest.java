package dev.thenable.samples;

import static dev.thenable.testing.Patience.eventually;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.thenable.loop.EventLoop;
import dev.thenable.net.AsyncServerSocket;
import dev.thenable.promise.Promise;
import java.io.BufferedReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EchoTest {
    @Test
    void everyClientGetsItsOwnBytesBack() {
        Run run = Run.piped("echo", "--connections=50", "--trips=20");

        assertThat(run.err()).isEmpty();
        assertThat(run.out()).containsPattern("1\\D?000 of 1\\D?000 round trips on 50 connections came back right");
        assertThat(run.exitCode()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143"})
    @DisabledOnOs(OS.WINDOWS)
    void aSignalLetsEveryRoundTripThatHasBegunFinish(String signal, int status, @TempDir Path dir) throws Exception {
        assumeFalse(signal.equals("INT") && ChatTest.childrenIgnoreCtrlC(), "A shell's background job ignores SIGINT");
        Path errors = dir.resolve("errors");
        Process echo = new ProcessBuilder(
                        SampleJvm.command(Samples.class, "echo", "--connections=20", "--trips=100000"))
                .redirectError(errors.toFile())
                .start();
        try (BufferedReader printed = echo.inputReader()) {
            assertThat(printed.readLine()).startsWith("Ctrl-C stops");

            new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + echo.pid())
                    .start()
                    .waitFor();

            assertThat(echo.waitFor(20, SECONDS)).isTrue();
            assertThat(printed.readLine()).matches("(.+) of \\1 round trips on 20 connections came back right.*");
            assertThat(SampleJvm.withoutStallReports(Files.readString(errors))).isEmpty();
            assertThat(echo.exitValue()).isEqualTo(status);
        } finally {
            echo.destroyForcibly();
        }
    }

    @Test
    void aClientsResetIsNotReported() throws Exception {
        List<Throwable> reports = new CopyOnWriteArrayList<>();
        try (var server = AsyncServerSocket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                        .join();
                EventLoop loop = EventLoop.builder()
                        .stallThreshold(Duration.ofMinutes(1))
                        .build()) {
            loop.setErrorHandler(reports::add);
            Promise<?> serving = Promise.startOn(loop, () -> EchoServer.serve(server));
            try (var client = new Socket()) {
                client.connect(server.localAddress());
                client.getOutputStream().write(7);
                assertThat(client.getInputStream().read()).isEqualTo(7);
                client.setSoLinger(true, 0);
            }
            // Asked on the loop, since a body that is running does not count as suspended.
            eventually().until(() -> supplyAsync(loop::stats, loop).get().suspendedBodies() == 0);
            assertThat(serving.cancel()).isTrue();
        }
        assertThat(reports).isEmpty();
    }
}
