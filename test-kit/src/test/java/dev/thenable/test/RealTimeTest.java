package dev.thenable.test;

import static dev.thenable.promise.Async.await;
import static dev.thenable.test.PromiseAssertions.assertFulfils;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.Retry;
import java.io.DataInputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RealTimeTest {
    @RegisterExtension
    final ThenableExtension extension = Extensions.patient();

    @Test
    void k2_aBackoffBetweenCallsOnARealSocketEndsByItself(TestLoop time) throws Exception {
        time.followRealTime();
        try (var server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            Promise<?> serving = Promise.blocking(() -> {
                server.accept().close();
                server.accept().close();
                try (Socket third = server.accept()) {
                    third.getOutputStream().write(42);
                }
            });
            Retry briskly = Retry.attempts(3).backoff(ofMillis(5), ofMillis(5)).jitter(0);

            int reply = await(Promise.retry(briskly, () -> Promise.blocking(() -> readByteFrom(server))));

            assertThat(reply).isEqualTo(42);
            assertThat(time.loop().nanoTime())
                    .isGreaterThanOrEqualTo(ofMillis(10).toNanos());
            await(serving);
        }
    }

    private static int readByteFrom(ServerSocket server) throws Exception {
        try (var socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
            return new DataInputStream(socket.getInputStream()).readByte();
        }
    }

    @Test
    void k2_theClockGoesOnFromWhereItWasAndAdvanceStillSkips(TestLoop time) {
        Promise<?> soon = Promise.sleep(ofHours(1).plusMillis(2));
        Promise<?> late = Promise.sleep(ofHours(2));
        time.advance(ofHours(1));

        time.followRealTime();
        assertFulfils(soon);
        long before = time.loop().nanoTime();
        time.followRealTime();
        assertThat(time.loop().nanoTime()).isGreaterThanOrEqualTo(before);
        assertThat(late.state()).isEqualTo(Promise.State.PENDING);

        time.advance(ofHours(1));
        assertThat(late.state()).isEqualTo(Promise.State.FULFILLED);
    }
}
