package dev.thenable.net;

import static dev.thenable.net.Sockets.ANY_PORT;
import static dev.thenable.net.Sockets.readToEnd;
import static dev.thenable.net.Sockets.send;
import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.FullClose.closeFully;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.net.Sockets.Kind;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.testing.ChildJvm;
import dev.thenable.testing.LoopExtension;
import io.vavr.control.Option;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ServeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    private static Promise<?> echoLines(AsyncSocket socket) {
        return socket.reader().lines().forEachThen(line -> {
            if (line.equals("fail")) {
                throw new IllegalStateException("asked to");
            }
            return send(socket, line + "\n");
        });
    }

    private static Option<String> ask(AsyncSocket client, String line) throws Exception {
        await(send(client, line + "\n"));
        return await(client.reader().readLine());
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void n3_aConnectionsErrorIsReportedAndTheRestGoOn(Kind kind) throws Exception {
        async(kind.loop(test), () -> {
                    var server = await(AsyncServerSocket.bind(ANY_PORT));
                    Promise<?> serving = server.serve(ServeTest::echoLines);
                    try (server;
                            var good = await(AsyncSocket.connect(server.localAddress()));
                            var bad = await(AsyncSocket.connect(server.localAddress()))) {
                        assertThat(ask(bad, "fail")).isEmpty();
                        assertThat(ask(good, "hello")).containsExactly("hello");

                        server.close();

                        assertThat(ask(good, "still there")).containsExactly("still there");
                        assertThat(serving.state()).isEqualTo(Promise.State.PENDING);
                        await(good.shutdownOutput());
                        await(serving);
                        assertThat(await(good.reader().readLine())).isEmpty();
                    }
                })
                .join();
        assertThat(test.takeReport()).hasMessage("asked to");
    }

    @Test
    void n3_aFunctionThatThrowsOrGivesNullStillHasItsSocketClosed() throws Exception {
        var thrown = new AtomicBoolean();
        async(test.loop(), () -> {
                    try (var server = await(AsyncServerSocket.bind(ANY_PORT))) {
                        server.serve(socket -> {
                            if (!thrown.getAndSet(true)) {
                                throw new IOException("at once");
                            }
                            return null;
                        });
                        for (int i = 0; i < 2; i++) {
                            try (var client = await(AsyncSocket.connect(server.localAddress()))) {
                                assertThat(readToEnd(client)).isEmpty();
                            }
                        }
                    }
                })
                .join();
        assertThat(test.takeReport()).hasMessage("at once");
        assertThat(test.takeReport()).hasMessageContaining("serve's function returned null");
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void n3_l1_aGracefulCloseAfterTheServersLetsARequestFinish(Kind kind) throws Exception {
        EventLoop loop = kind.loop(test);
        Resolver<String> begun = Promise.resolver();
        var server = AsyncServerSocket.bind(ANY_PORT).join();
        Promise<?> serving = Promise.startOn(
                loop,
                () -> server.serve(socket -> async(() -> {
                    begun.resolve("begun");
                    await(send(
                            socket, "done " + await(socket.reader().readLine()).get()));
                })));
        try (server;
                var client = SocketChannel.open(server.localAddress())) {
            begun.promise().join();
            server.close();
            Promise<Boolean> closed = Promise.blocking(() -> loop.closeGracefully(ofSeconds(30)));

            client.write(UTF_8.encode("order\n"));

            assertThat(client.socket().getInputStream().readAllBytes())
                    .asString(UTF_8)
                    .isEqualTo("done order");
            assertThat(closed.join()).isTrue();
            assertThat(serving.settled().join().isSuccess()).isTrue();
        }
    }

    private enum Stop {
        CANCEL,
        TIMEOUT,
        CLOSE_SERVER_THEN_CANCEL,
        CLOSE_SERVER_THEN_LOOP,
        CLOSE_LOOP
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void n3_howeverItStopsItWaitsForItsConnectionsCleanupAndThenClosesTheirSockets(Kind kind) throws Exception {
        for (Stop stop : Stop.values()) {
            EventLoop loop = kind.loop(test);
            BlockingQueue<String> events = new LinkedBlockingQueue<>();
            AsyncServerSocket server = AsyncServerSocket.bind(ANY_PORT).join();
            Promise<?> serving = Promise.startOn(
                    loop,
                    () -> server.serve(socket -> async(() -> {
                        try {
                            events.add("began");
                            await(socket.reader().readLine());
                        } finally {
                            await(Promise.sleep(ofMillis(5)));
                            await(send(socket, "bye"));
                            events.add("cleaned up");
                        }
                    })));
            Promise<?> ended = serving.andFinally(() -> events.add("ended"));
            try (server;
                    var client = SocketChannel.open(server.localAddress())) {
                assertThat(events.take()).isEqualTo("began");
                if (stop == Stop.CLOSE_SERVER_THEN_CANCEL || stop == Stop.CLOSE_SERVER_THEN_LOOP) {
                    server.close();
                    Promise.startOn(loop, () -> Promise.sleep(ofMillis(1))).join(); // a turn, to hear of it
                }
                switch (stop) {
                    case CANCEL, CLOSE_SERVER_THEN_CANCEL -> ended.cancel();
                    case TIMEOUT -> ended.timeout(ofMillis(1)).settled();
                    case CLOSE_LOOP, CLOSE_SERVER_THEN_LOOP -> loop.close();
                }
                assertThat(List.of(events.take(), events.take())).as("%s", stop).containsExactly("cleaned up", "ended");
                assertThat(client.socket().getInputStream().readAllBytes())
                        .asString(UTF_8)
                        .isEqualTo("bye");
                assertThat(ended.settled().join().isSuccess()).as("%s", stop).isFalse();
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    @EnabledOnOs(OS.LINUX) // where a reset on loopback has arrived when close returns
    void l1_closingCancelsAConnectionBeforeItsReadSeesAReset(Kind kind) throws Exception {
        EventLoop loop = kind.loop(test);
        Resolver<String> reading = Promise.resolver();
        var caught = new AtomicBoolean();
        try (var server = AsyncServerSocket.bind(ANY_PORT).join();
                var client = SocketChannel.open(server.localAddress())) {
            client.setOption(StandardSocketOptions.SO_LINGER, 0);
            loop.execute(() -> server.serve(socket -> {
                Promise<Integer> work = socket.read(ByteBuffer.allocate(1));
                for (int step = 0; step < 20; step++) {
                    work = work.map(count -> count);
                }
                reading.resolve("reading");
                return work.catchError(IOException.class, hungUp -> {
                    caught.set(true);
                    return -1;
                });
            }));
            reading.promise().join();

            Promise.startOn(loop, () -> {
                        client.close();
                        loop.close();
                        return Promise.resolve();
                    })
                    .join();

            closeFully(loop);
            assertThat(test.takeReports()).isEmpty();
            assertThat(caught).isFalse();
        }
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void c4_aCleanupsReadIsNotCancelledWithTheReadsThatClosingEnds(Kind kind) throws Exception {
        EventLoop loop = kind.loop(test);
        Resolver<Promise<Integer>> lastRead = Promise.resolver();
        try (var server = AsyncServerSocket.bind(ANY_PORT).join();
                var client = SocketChannel.open(server.localAddress());
                var served = server.accept().join()) {
            loop.execute(() -> {
                server.accept().finallyThen(() -> {
                    Promise<Integer> read = served.read(ByteBuffer.allocate(1));
                    loop.execute(() -> lastRead.resolve(read));
                    return read;
                });
                served.read(ByteBuffer.allocate(1));
                loop.close();
            });
            Promise<Integer> read = lastRead.promise().join();

            client.write(ByteBuffer.allocate(1));

            assertThat(read.join()).isOne();
        }
    }

    @Test
    void n3_c5_aCancelAtAnyTickClosesWhatWasAcceptedAndLeavesTheServerOpen() {
        async(test.loop(), () -> {
                    try (var server = await(AsyncServerSocket.bind(ANY_PORT))) {
                        for (int ticks = 0; ticks < 8; ticks++) {
                            try (var client = await(AsyncSocket.connect(server.localAddress()))) {
                                Promise<?> serving = server.serve(ServeTest::echoLines);
                                for (int tick = 0; tick < ticks; tick++) {
                                    await(Promise.resolve());
                                }
                                serving.cancel();
                                await(serving.andFinally(() -> {}).settled());

                                Promise<?> next = server.serve(notAccepted -> Promise.resolve());
                                assertThat(readToEnd(client)).isEmpty();
                                next.cancel();
                                await(next.andFinally(() -> {}).settled());
                            }
                        }
                    }
                })
                .join();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void n3_afterAFailedAcceptItReportsOnceAndTriesAgain() throws Exception {
        assertThat(ChildJvm.runWithDescriptors(200, OutOfDescriptors.class, ofSeconds(50)))
                .contains("Could not accept a connection on", "served after 1 report");
    }

    static final class OutOfDescriptors {
        public static void main(String[] args) {
            try (EventLoop loop = EventLoop.builder().stallThreshold(ofHours(1)).build()) {
                async(loop, () -> serveWithoutDescriptors()).join();
            }
        }

        private static void serveWithoutDescriptors() throws Exception {
            List<Throwable> reports = new ArrayList<>();
            Resolver<Throwable> acceptFailed = Promise.resolver();
            EventLoop.current().setErrorHandler(report -> {
                reports.add(report);
                if (!"warm".equals(report.getMessage())) {
                    acceptFailed.resolve(report);
                }
            });
            try (var server = await(AsyncServerSocket.bind(ANY_PORT))) {
                server.serve(ServeTest::echoLines);
                // Loading a class takes a descriptor too, so all that is needed runs once beforehand.
                var first = await(AsyncSocket.connect(server.localAddress()));
                ask(first, "warm");
                Resolver<String> failedAtOnce = Promise.resolver();
                failedAtOnce.reject(new IOException("warm"));
                failedAtOnce.promise().onSettled((nothing, error) -> {
                    throw error;
                });
                await(Promise.sleep(ofMillis(1)));
                reports.clear();

                var second = SocketChannel.open(server.localAddress());
                List<SocketChannel> hoard = new ArrayList<>();
                try {
                    while (hoard.size() < 1000) {
                        hoard.add(SocketChannel.open());
                    }
                } catch (IOException noneLeft) {
                    await(acceptFailed.promise());
                    await(Promise.sleep(ofMillis(250))); // time for the retries that must stay quiet
                }
                for (SocketChannel each : hoard) {
                    each.close();
                }
                try (var client = AsyncSocket.over(second)) {
                    System.out.println(ask(client, "served").get() + " after " + reports.size() + " report " + reports);
                }
            }
        }
    }
}
