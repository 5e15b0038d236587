package dev.thenable.transit;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.Patience.eventually;
import static dev.thenable.transit.Loss.arrived;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.fs.AsyncFiles;
import dev.thenable.io.AsyncReader;
import dev.thenable.loop.EventLoop;
import dev.thenable.net.AsyncServerSocket;
import dev.thenable.net.AsyncSocket;
import dev.thenable.process.AsyncProcess;
import dev.thenable.promise.Promise;
import dev.thenable.promise.Resolver;
import dev.thenable.stream.AsyncQueue;
import dev.thenable.testing.LoopExtension;
import io.vavr.CheckedRunnable;
import io.vavr.control.Option;
import io.vavr.control.Try;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each line, byte, socket, file and process is received, or else given back or closed (C5). */
@Timeout(60)
class TransitTest {
    private static final SocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @TempDir
    Path dir;

    private EventLoop loop;

    @BeforeEach
    void pickTheLoop() {
        loop = test.newLoop(builder());
    }

    EventLoop.Builder builder() {
        return EventLoop.builder();
    }

    private interface Conversation {
        void between(AsyncSocket client, AsyncSocket served) throws Throwable;
    }

    private void inBody(CheckedRunnable body) {
        async(loop, () -> body.run()).join();
    }

    private void connected(Conversation conversation) {
        inBody(() -> {
            try (var server = await(AsyncServerSocket.bind(ANY_PORT));
                    var client = await(AsyncSocket.connect(server.localAddress()));
                    var served = await(server.accept())) {
                conversation.between(client, served);
            }
        });
    }

    private static AsyncReader readerOf(byte[] bytes) {
        return AsyncReader.of(new ByteArrayInputStream(bytes));
    }

    private static void drop(Promise<?> call) {
        call.map(value -> value).cancel();
    }

    @ParameterizedTest
    @EnumSource
    void linesAndBytesGoToTheNextCall(Loss loss) {
        inBody(() -> {
            try (var reader = readerOf("one\r\ntwo\nthree".getBytes(UTF_8))) {
                loss.afterArrival(reader.readLine(), test);
                assertThat(await(reader.readLine())).containsExactly("one");
                loss.afterArrival(reader.readExactly(6), test);
                assertThat(await(reader.readLine())).containsExactly("two");
                loss.afterArrival(reader.readLine(), test);
                assertThat(await(reader.lines().toList())).containsExactly("three");
            }
        });
    }

    @Test
    void aFirstLineThatIsReadAgainStillLosesItsByteOrderMark() {
        inBody(() -> {
            try (var reader = readerOf("one\ntwo\n".getBytes(UTF_16))) {
                drop(arrived(reader.readLine(UTF_16, 100)));
                assertThat(await(reader.readLine(UTF_16, 100))).containsExactly("one");
                assertThat(await(reader.readLine(UTF_16, 100))).containsExactly("two");
            }
        });
    }

    @Test
    void bytesGoBackInTheirOrderHoweverTheirCallsAreDropped() {
        record Out(Promise<byte[]> call, List<Integer> offsets) {}
        var random = new Random(21);
        byte[] input = new byte[100_000];
        random.nextBytes(input);
        inBody(() -> {
            var unread = new TreeSet<>(IntStream.range(0, input.length).boxed().toList());
            List<Out> out = new ArrayList<>();
            try (var reader = readerOf(input)) {
                while (unread.size() > 600) {
                    int count = random.nextInt(random.nextBoolean() ? 5 : 600);
                    out.add(new Out(
                            arrived(reader.readExactly(count)),
                            Stream.generate(unread::pollFirst).limit(count).toList()));
                    Collections.shuffle(out, random);
                    while (out.size() > random.nextInt(12)) {
                        Out next = out.remove(0);
                        if (random.nextInt(3) > 0) {
                            drop(next.call);
                            unread.addAll(next.offsets);
                        } else {
                            assertThat(await(next.call))
                                    .containsExactly(next.offsets.stream()
                                            .map(offset -> input[offset])
                                            .toArray(Byte[]::new));
                        }
                    }
                }
            }
        });
    }

    @Test
    void aLineThatComesBackServesTheCallThatWaitsBehindIt() {
        inBody(() -> {
            AsyncQueue<byte[]> chunks = AsyncQueue.unbounded();
            chunks.offer("one\nunfinished".getBytes(UTF_8));
            try (var reader = AsyncReader.of(chunks.stream())) {
                Promise<?> first = arrived(reader.readLine());
                Promise<Option<String>> second = reader.readLine();

                drop(first);

                assertThat(await(second)).containsExactly("one");
            }
        });
    }

    @Test
    void aBodyCancelledAtAnyTickReceivesItsLineOrLeavesIt() {
        inBody(() -> {
            AsyncQueue<byte[]> chunks = AsyncQueue.unbounded();
            List<String> sent = new ArrayList<>();
            List<String> received = new ArrayList<>();
            try (var reader = AsyncReader.of(chunks.stream())) {
                for (int ticks = 0; ticks < 30; ticks++) {
                    Promise<?> body = async(() -> {
                        received.add(
                                await(reader.readLine().andFinally(() -> {})).get());
                    });
                    sent.add("line " + ticks);
                    chunks.offer(("line " + ticks + "\n").getBytes(UTF_8));
                    for (int tick = 0; tick < ticks; tick++) {
                        await(Promise.resolve());
                    }
                    body.cancel();
                    await(body.andFinally(() -> {}).settled());
                    if (received.size() < sent.size()) {
                        received.add(await(reader.readLine()).get());
                    }
                }
            }
            assertThat(received).isEqualTo(sent);
        });
    }

    @ParameterizedTest
    @EnumSource
    void theBytesOfASocketReadGoToTheNextRead(Loss loss) {
        connected((client, served) -> {
            await(client.write(UTF_8.encode("abcdef")));
            client.close();
            ByteBuffer buffer = ByteBuffer.allocate(5).position(1);

            loss.afterArrival(served.read(buffer), test);

            assertThat(await(served.read(ByteBuffer.allocate(1)))).isOne();
            assertThat(buffer.position()).isOne();
            buffer.put(new byte[4]);
            assertThat(await(served.reader().readLine())).containsExactly("bcdef");
        });
    }

    @Test
    void socketReadsGoBackInTheirOrderAndServeAReadThatWaits() {
        connected((client, served) -> {
            await(client.write(UTF_8.encode("abc")));
            Promise<?> a = arrived(served.read(ByteBuffer.allocate(1)));
            Promise<?> b = arrived(served.read(ByteBuffer.allocateDirect(1)));
            Promise<?> c = arrived(served.read(ByteBuffer.allocate(1)));
            Promise<?> waiting = served.read(ByteBuffer.allocate(1));

            drop(b);
            assertThat(waiting.state()).isEqualTo(Promise.State.FULFILLED);
            List.of(c, a, waiting).forEach(TransitTest::drop);

            byte[] bytes = new byte[3];
            assertThat(await(served.read(ByteBuffer.wrap(bytes)))).isEqualTo(3);
            assertThat(bytes).asString(UTF_8).isEqualTo("abc");
        });
    }

    @ParameterizedTest
    @EnumSource
    void anAcceptedSocketGoesToTheNextAccept(Loss loss) {
        inBody(() -> {
            try (var server = await(AsyncServerSocket.bind(ANY_PORT));
                    var client = await(AsyncSocket.connect(server.localAddress()))) {
                loss.afterArrival(server.accept(), test);

                try (var served = await(server.accept())) {
                    await(client.write(UTF_8.encode("still here\n")));
                    assertThat(await(served.reader().readLine())).containsExactly("still here");
                }
            }
        });
    }

    @Test
    void acceptedSocketsGoBackInTheirOrderAndAreClosedWithTheServer() {
        inBody(() -> {
            var server = await(AsyncServerSocket.bind(ANY_PORT));
            try (var first = await(AsyncSocket.connect(server.localAddress()));
                    var second = await(AsyncSocket.connect(server.localAddress()))) {
                Promise<?> one = arrived(server.accept());
                drop(arrived(server.accept()));
                drop(one);
                try (var served = await(server.accept())) {
                    assertThat(served.remoteAddress()).isEqualTo(first.localAddress());
                }

                server.close();

                assertThat(await(second.read(ByteBuffer.allocate(1)))).isEqualTo(-1);
            }
        });
    }

    @Test
    void aSocketThatComesBackToAClosedServerIsClosed() {
        inBody(() -> {
            var server = await(AsyncServerSocket.bind(ANY_PORT));
            try (var client = await(AsyncSocket.connect(server.localAddress()))) {
                Promise<?> accept = arrived(server.accept());
                server.close();

                drop(accept);

                assertThat(await(client.read(ByteBuffer.allocate(1)))).isEqualTo(-1);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aConnectionIsClosed(Loss loss) {
        inBody(() -> {
            try (var server = await(AsyncServerSocket.bind(ANY_PORT))) {
                loss.afterArrival(AsyncSocket.connect(server.localAddress()), test);

                try (var served = await(server.accept())) {
                    assertThat(await(served.read(ByteBuffer.allocate(1)))).isEqualTo(-1);
                }
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    @EnabledOnOs(OS.LINUX)
    void aServerIsClosed(Loss loss) {
        Path socket = dir.resolve("s");
        inBody(() -> {
            Promise<?> bind = arrived(AsyncServerSocket.bind(UnixDomainSocketAddress.of(socket)));
            assertThat(socket).exists();
            loss.afterArrival(bind, test);
        });

        eventually().until(() -> Files.notExists(socket));
    }

    @ParameterizedTest
    @EnumSource
    @EnabledOnOs(OS.LINUX)
    void aFileIsClosed(Loss loss) throws Exception {
        Path file = Files.createFile(dir.resolve("file")).toRealPath();
        inBody(() -> {
            Promise<?> open = arrived(AsyncFiles.open(file, WRITE));
            assertThat(isOpen(file)).isTrue();
            loss.afterArrival(open, test);
            loss.lose(AsyncFiles.open(file, WRITE), test);
        });

        eventually().until(() -> loop.stats().holds() == 0 && !isOpen(file));
    }

    private static boolean isOpen(Path file) throws Exception {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.anyMatch(
                    each -> Try.of(() -> Files.readSymbolicLink(each)).contains(file));
        }
    }

    @ParameterizedTest
    @EnumSource
    @EnabledOnOs(OS.LINUX)
    void aProcessIsStopped(Loss loss) {
        List<ProcessHandle> before = ProcessHandle.current().children().toList();
        inBody(() -> {
            loss.afterArrival(AsyncProcess.start(new ProcessBuilder("cat")), test);
            loss.lose(AsyncProcess.start(new ProcessBuilder("cat")), test);
        });

        eventually()
                .until(() -> loop.stats().holds() == 0
                        && ProcessHandle.current().children().allMatch(before::contains));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void a3_aBodyWhoseCancellationIsDueOpensAndStartsNothing() {
        Path file = dir.resolve("file");
        var touch = new ProcessBuilder("touch", file.toString());
        List<Callable<Promise<?>>> calls = List.of(
                () -> AsyncFiles.open(file, CREATE, WRITE),
                () -> AsyncProcess.start(touch),
                () -> AsyncProcess.run(touch));
        inBody(() -> {
            for (int round = 0; round < 60; round++) {
                Callable<Promise<?>> call = calls.get(round % calls.size());
                Resolver<String> first = Promise.resolver();
                Promise<?> body = async(() -> {
                    await(first.promise());
                    await(call.call());
                });
                first.resolve("ready");
                body.cancel();
                await(body.andFinally(() -> {}).settled());

                assertThat(file).doesNotExist();
            }
        });
    }

    @Test
    void n1_aCancelledAwaitWaitsForNoStuckRead() {
        var reading = new CompletableFuture<Void>();
        var next = new CompletableFuture<Integer>();
        InputStream stuck = new InputStream() {
            @Override
            public int read() {
                throw new UnsupportedOperationException();
            }

            @Override
            public int read(byte[] into, int at, int room) {
                reading.complete(null);
                return next.join();
            }
        };
        try {
            inBody(() -> {
                Promise<?> body = async(() -> {
                    try (var reader = AsyncReader.of(stuck)) {
                        await(reader.readLine());
                    }
                });
                await(Promise.from(reading));

                body.cancel();

                assertThat(await(body.andFinally(() -> {}).settled()).getCause())
                        .isInstanceOf(CancellationException.class);
            });
        } finally {
            next.complete(-1);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void a7_aCancelledAwaitOfARunEndsWhenItsProcessHas() {
        var command = new ProcessBuilder("sh", "-c", "trap 'touch stopped; exit' TERM; touch up; sleep 30 & wait")
                .directory(dir.toFile());
        inBody(() -> {
            var stoppedFirst = new AtomicBoolean();
            Promise<?> body = async(() -> {
                try {
                    await(AsyncProcess.run(command));
                } finally {
                    stoppedFirst.set(Files.exists(dir.resolve("stopped")));
                }
            });
            await(Promise.blocking(() -> eventually().until(() -> Files.exists(dir.resolve("up")))));

            body.cancel();
            await(body.andFinally(() -> {}).settled());

            assertThat(stoppedFirst).isTrue();
        });
    }

    @Test
    void aFailedGatherOfAReadyLineAndAWaitingOneLosesNeither() {
        inBody(() -> {
            AsyncQueue<byte[]> chunks = AsyncQueue.unbounded();
            chunks.offer("one\n".getBytes(UTF_8));
            try (var reader = AsyncReader.of(chunks.stream())) {
                Promise<?> ready = arrived(reader.readLine());
                await(Promise.<Object>gather(List.of(ready, reader.readLine(), Promise.reject(new IOException())))
                        .settled());
                Promise<Option<String>> next = reader.readLine();
                chunks.offer("two\n".getBytes(UTF_8));

                assertThat(await(next)).containsExactly("one");
                assertThat(await(reader.readLine())).containsExactly("two");
            }
        });
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void a7_aCancelledAwaitOfAnExitEndsWhileTheProcessRunsOn() {
        inBody(() -> {
            try (var cat = await(AsyncProcess.start(new ProcessBuilder("cat")))) {
                Promise<?> body = async(() -> await(cat.exit()));
                await(cat.write(UTF_8.encode("up\n")));
                await(cat.stdout().readLine());

                body.cancel();
                await(body.andFinally(() -> {}).settled());

                await(cat.closeInput());
                assertThat(await(cat.exit())).isZero();
            }
        });
    }
}
