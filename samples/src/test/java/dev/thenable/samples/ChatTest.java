package dev.thenable.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.thenable.loop.EventLoop;
import dev.thenable.net.AsyncServerSocket;
import dev.thenable.promise.Promise;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChatTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final EventLoop loop =
            EventLoop.builder().stallThreshold(Duration.ofMinutes(1)).build();
    private final List<Throwable> reports = new CopyOnWriteArrayList<>();
    private AsyncServerSocket server;
    private Promise<?> serving;
    private int port;

    private static final class Member implements AutoCloseable {
        final Socket socket;
        final BufferedReader in;

        Member(int port) throws IOException {
            socket = new Socket(LOOPBACK, port);
            socket.setSoTimeout(20_000);
            socket.setTcpNoDelay(true);
            in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            assertThat(in.readLine()).endsWith(" joined");
        }

        void send(String text) throws IOException {
            socket.getOutputStream().write(text.getBytes(UTF_8));
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }

    @BeforeEach
    void start() {
        loop.setErrorHandler(reports::add);
        server = AsyncServerSocket.bind(new InetSocketAddress(LOOPBACK, 0)).join();
        port = ((InetSocketAddress) server.localAddress()).getPort();
        serving = Promise.startOn(loop, () -> server.serve(new ChatRoom()::attend));
    }

    @AfterEach
    void stop() {
        try (loop) {
            server.close();
            serving.join();
        }
        assertThat(reports).isEmpty();
    }

    @Test
    void everyoneHearsEachLineAsPlainTextAndWhoComesAndGoes() throws Exception {
        try (var first = new Member(port)) {
            try (var second = new Member(port)) {
                second.send("héllo\r\n\u001b[2J\n");
                assertThat(second.in.lines().limit(2)).containsExactly("guest2: héllo", "guest2: ?[2J");
                second.socket.setSoLinger(true, 0);
            }

            assertThat(first.in.lines().limit(4))
                    .containsExactly("* guest2 joined", "guest2: héllo", "guest2: ?[2J", "* guest2 left");
        }
    }

    @Test
    void aClientThatSendsAnEndlessLineIsDropped() throws Exception {
        try (var polite = new Member(port);
                var endless = new Member(port)) {
            endless.send("x".repeat(65_537));

            assertThat(polite.in.lines().limit(2)).containsExactly("* guest2 joined", "* guest2 left");
            assertThat(endless.in.readLine()).isNull();
        }
    }

    @Test
    void aClientThatStopsReadingIsDroppedWhileTheOthersTalkOn() throws Exception {
        String line = "x".repeat(60_000);
        try (var deaf = new Member(port);
                var talker = new Member(port)) {
            String heard;
            int sent = 0;
            do {
                talker.send(line + "\n");
                heard = talker.in.readLine();
            } while (heard.equals("guest2: " + line) && ++sent < 1000);

            assertThat(heard).startsWith("* guest1 left");
            assertThat(talker.in.readLine()).isEqualTo("guest2: " + line);
            assertThat(deaf.in.lines().count()).isLessThan(sent);
        }
    }

    @Test
    void aPortThatIsTakenOrSenselessIsExplained() {
        Run taken = Run.piped("chat", "--port", port);

        assertThat(taken.err()).contains(":" + port, "Try another --port").hasLineCount(1);
        assertThat(taken.exitCode()).isOne();
        assertThat(Run.piped("chat", "--port=70000").err()).contains("from 0 to 65535");
        assertThat(Run.piped("chat", "--help").out()).contains("--port", "Ctrl-C");
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143"})
    @DisabledOnOs(OS.WINDOWS)
    void aSignalSaysGoodbyeToTheMembersAndEndsTheJvmQuietly(String signal, int status, @TempDir Path dir)
            throws Exception {
        assumeFalse(signal.equals("INT") && childrenIgnoreCtrlC(), "A shell's background job ignores SIGINT");
        Path errors = dir.resolve("errors");
        Process chat = new ProcessBuilder(SampleJvm.command(Samples.class, "chat", "--port=0"))
                .redirectError(errors.toFile())
                .start();
        try (BufferedReader printed = chat.inputReader()) {
            String banner = printed.readLine();
            assertThat(banner).startsWith("Ctrl-C stops the server");
            try (var member = new Member(Integer.parseInt(banner.substring(banner.lastIndexOf(' ') + 1)))) {
                new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + chat.pid())
                        .start()
                        .waitFor();

                assertThat(member.in.lines()).containsExactly("* The server is stopping");
            }
            assertThat(chat.waitFor(20, SECONDS)).isTrue();
            assertThat(printed.lines()).containsExactly("Stopped.");
            assertThat(SampleJvm.withoutStallReports(Files.readString(errors))).isEmpty();
            assertThat(chat.exitValue()).isEqualTo(status);
        } finally {
            chat.destroyForcibly();
        }
    }

    static boolean childrenIgnoreCtrlC() throws Exception {
        return new ProcessBuilder("sh", "-c", "kill -s INT $$").start().waitFor() == 0;
    }
}
