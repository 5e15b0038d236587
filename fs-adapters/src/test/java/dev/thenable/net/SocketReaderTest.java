package dev.thenable.net;

import static dev.thenable.net.Sockets.connected;
import static dev.thenable.net.Sockets.readToEnd;
import static dev.thenable.net.Sockets.send;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.io.AsyncReader;
import dev.thenable.loop.EventLoop;
import dev.thenable.net.Sockets.Kind;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import io.vavr.control.Option;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SocketReaderTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @ParameterizedTest
    @EnumSource(Kind.class)
    void n1_timeoutsAtAnyByteLoseNothing(Kind kind) {
        byte[] sent = "héllo\r\n€\n1234last".getBytes(UTF_8);
        connected(kind.loop(test), (client, served) -> {
            AsyncReader reader = served.reader();
            List<String> got = new ArrayList<>();
            var random = new SplittableRandom(1);
            for (int next = 0; got.size() < 4; next++) {
                if (next < sent.length) {
                    await(client.write(ByteBuffer.wrap(sent, next, 1)));
                } else if (next == sent.length) {
                    await(client.shutdownOutput());
                }
                Promise<String> call = got.size() == 2
                        ? reader.readExactly(4).map(bytes -> new String(bytes, UTF_8))
                        : reader.readLine().map(Option::get);
                await(call.timeout(ofMillis(random.nextInt(3)))
                        .thenAccept(got::add)
                        .catchError(TimeoutException.class, early -> null));
            }
            assertThat(got).containsExactly("héllo", "€", "1234", "last");
            assertThat(await(served.reader().readLine())).isEmpty();
        });
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void n1_aPlainReadThatWouldSkipWhatTheReaderHasReadAheadThrows(Kind kind) {
        connected(kind.loop(test), (client, served) -> {
            AsyncReader reader = served.reader();
            await(send(client, "!header\nbody"));
            assertThat(await(served.read(ByteBuffer.allocate(1)))).isOne();
            assertThat(await(reader.readLine())).containsExactly("header");

            assertThatThrownBy(() -> served.read(ByteBuffer.allocate(4)))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("readExactly");
            assertThat(await(reader.readExactly(4))).asString(UTF_8).isEqualTo("body");
        });
    }

    @Test
    void n1_aLineMayHave64KiBAndALongerOneFailsBeforeItsEnd() {
        connected(test.loop(), (client, served) -> {
            Promise<?> sent = send(client, "a".repeat(65_536) + "\n" + "b".repeat(65_540));

            assertThat(await(served.reader().readLine()).get()).hasSize(65_536);
            assertThatThrownBy(() -> await(served.reader().readLine())).isInstanceOf(IOException.class);
            await(sent); // closing would fail a write that is still under way
        });
    }

    @Test
    void theEndOfTheLinesLeavesTheSocketOpenAndClosingTheReaderDoesNot() {
        connected(test.loop(), (client, served) -> {
            send(client, "a\nb\n");
            client.shutdownOutput();

            await(send(served, String.join("+", await(served.reader().lines().toList()))));
            served.reader().close();

            assertThat(readToEnd(client)).asString(UTF_8).isEqualTo("a+b");
        });
    }

    @Test
    void closingTheSocketEndsItsReadersCalls() {
        connected(test.loop(), (client, served) -> {
            Promise<?> pending = served.reader().readLine();

            served.close();

            assertThatThrownBy(() -> await(pending)).isInstanceOf(AsynchronousCloseException.class);
            assertThatThrownBy(() -> await(served.reader().readLine())).isInstanceOf(ClosedChannelException.class);
        });
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void l1_n1_closingALoopCancelsItsReadLineAndKeepsTheBytes(Kind kind) {
        EventLoop doomed = kind.loop(test);
        connected(test.loop(), (client, served) -> {
            await(send(client, "half"));
            Promise<?> pending = await(
                            async(doomed, () -> List.of(served.reader().readLine())))
                    .get(0);

            await(Promise.blocking(doomed::close));

            assertThatThrownBy(() -> await(pending)).isInstanceOf(CancellationException.class);
            await(send(client, " and half\n"));
            assertThat(await(served.reader().readLine())).containsExactly("half and half");
        });
    }
}
