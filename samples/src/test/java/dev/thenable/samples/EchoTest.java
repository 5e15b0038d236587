package dev.thenable.samples;

import static dev.thenable.testing.Patience.eventually;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.net.AsyncServerSocket;
import dev.thenable.promise.Promise;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class EchoTest {
    @Test
    void everyClientGetsItsOwnBytesBack() {
        Run run = Run.piped("echo", "--connections=50", "--trips=20");

        assertThat(run.err()).isEmpty();
        assertThat(run.out()).contains("round trips on 50 connections, every byte right");
        assertThat(run.exitCode()).isZero();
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
