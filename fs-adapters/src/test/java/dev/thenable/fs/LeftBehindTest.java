package dev.thenable.fs;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static dev.thenable.testing.FullClose.closeFully;
import static dev.thenable.testing.Patience.eventually;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.io.AsyncReader;
import dev.thenable.loop.EventLoop;
import dev.thenable.net.AsyncSocket;
import dev.thenable.process.AsyncProcess;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.testing.ChildJvm;
import dev.thenable.testing.LoopExtension;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that are still pending when their loop closes. */
@EnabledOnOs(OS.LINUX)
class LeftBehindTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @TempDir
    Path dir;

    /** A close that waited in vain would report that, so silence shows that none did. */
    @Test
    void l1_a5_whatCanWaitForEverEndsWithItsLoopInSilence() throws Exception {
        for (String pipe : List.of("hosts", "pipe")) {
            assertThat(new ProcessBuilder("mkfifo", dir.resolve(pipe).toString())
                            .start()
                            .waitFor())
                    .isZero();
        }
        // Names are looked up in a pipe that nobody writes, so a look-up never ends, and asks no server.
        List<String> options = List.of("-XX:TieredStopAtLevel=1", "-Djdk.net.hosts.file=" + dir.resolve("hosts"));

        assertThat(ChildJvm.run(Leaver.class, options, ofSeconds(55), dir.toString()))
                .isEqualTo("all ended\n");
    }

    @Test
    void openingAMissingFileSettlesThoughItsLoopClosesMeanwhile() throws Exception {
        for (int round = 0; round < 100; round++) {
            EventLoop loop = test.newLoop(EventLoop.builder());
            boolean fromInside = round % 2 == 0;
            var opening = new CompletableFuture<CompletableFuture<AsyncFile>>();
            loop.execute(() -> {
                opening.complete(AsyncFiles.open(dir.resolve("missing")).toCompletableFuture());
                if (fromInside) {
                    loop.close();
                }
            });
            closeFully(loop);

            eventually().until(opening.join()::isCompletedExceptionally);
        }
        // The failure may come just after the cancel, when nobody is left to receive it.
        assertThat(test.takeReports())
                .allSatisfy(report -> assertThat(report).hasStackTraceContaining("NoSuchFileException"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"dropped", "awaited", "cancelled"})
    void closingTheLoopDoesNotCancelTheQueuedCloseOfAFile(String how) throws Exception {
        AsyncFile file = AsyncFiles.open(dir.resolve("file"), CREATE, WRITE).join();
        BusyFileThreads busy = BusyFileThreads.occupyAll();
        try {
            Promise<Void> cutShort = test.call(() -> {
                switch (how) {
                    case "dropped" -> file.close();
                    case "awaited" -> async(() -> await(file.close()));
                    default -> file.close().cancel();
                }
                return AsyncFiles.delete(dir.resolve("file"));
            });
            test.loop().execute(test.loop()::close);
            eventually().until(() -> cutShort.state() == Promise.State.CANCELLED);
        } finally {
            busy.release();
        }
        closeFully(test.loop());

        assertThat(OpenFiles.under(dir)).isZero();
    }

    @Test
    void aFileThatOpensWhileItsLoopClosesIsClosed() throws Exception {
        Path pipe = dir.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        Promise<AsyncFile> opening = test.call(() -> AsyncFiles.open(pipe, READ));
        eventually().until(() -> anyThreadIsIn("open0"));
        test.loop().execute(test.loop()::close);
        eventually().until(() -> opening.state() == Promise.State.CANCELLED);

        closeFully(test.loop());
        FileChannel.open(pipe, WRITE).close();

        eventually().until(() -> !anyThreadIsIn("open0") && OpenFiles.under(dir) == 0);
    }

    private static boolean anyThreadIsIn(String method) {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> thread.getKey().getName().startsWith("thenable-"))
                .flatMap(thread -> Arrays.stream(thread.getValue()))
                .anyMatch(frame -> frame.getMethodName().equals(method));
    }

    static final class Leaver {
        /** @param waitsIn the method in which a thread waits for it */
        private record Source(String waitsIn, boolean canBeEnded, Callable<Promise<?>> start) {}

        public static void main(String[] args) throws Exception {
            Path dir = Path.of(args[0]);
            Path pipe = dir.resolve("pipe");
            var sleep = new ProcessBuilder("sleep", "60");
            Map<String, Source> sources = new LinkedHashMap<>();
            sources.put(
                    "watch",
                    new Source("awaitKey", true, () -> AsyncFiles.watch(dir).toList()));
            sources.put(
                    "tree",
                    new Source("awaitKey", true, () -> AsyncFiles.watchTree(dir).forEach(event -> {})));
            sources.put(
                    "pipe",
                    new Source("read0", true, () -> AsyncFiles.lines(pipe).toList()));
            sources.put("run", new Source("awaitEnd", true, () -> AsyncProcess.run(sleep)));
            sources.put(
                    "exit",
                    new Source("waitFor", true, () -> Promise.using(AsyncProcess.start(sleep), AsyncProcess::exit)));
            sources.put(
                    "output",
                    new Source(
                            "readOnce",
                            true,
                            () -> Promise.using(
                                    AsyncProcess.start(sleep),
                                    child -> child.stdout().readLine())));
            sources.put("name", new Source("getAllByName", false, () -> AsyncSocket.connect("stuck.invalid", 1)));
            sources.put(
                    "input",
                    new Source(
                            "readOnce", false, () -> AsyncReader.of(System.in).readLine()));
            try (var quietWriter = FileChannel.open(pipe, READ, WRITE)) {
                for (var source : sources.entrySet()) {
                    for (String ending : List.of("run", "close")) {
                        leave(source.getKey(), source.getValue(), ending, dir, false);
                        leave(source.getKey(), source.getValue(), ending, dir, true);
                    }
                }
                assertThat(quietWriter.isOpen()).isTrue();
            }
            System.out.println("all ended");
        }

        private static void leave(String name, Source source, String ending, Path dir, boolean inBody)
                throws Exception {
            String what = name + " at " + ending + (inBody ? " in a body" : "");
            List<Promise<?>> left = new ArrayList<>();
            Callable<Promise<?>> begin = () -> {
                left.add(inBody ? async(() -> await(source.start.call())) : source.start.call());
                return Promise.blocking(() -> eventually().alias(what).until(() -> anyThreadIsIn(source.waitsIn)));
            };
            if (ending.equals("run")) {
                Async.run(() -> {
                    await(begin.call());
                });
            } else {
                EventLoop loop = EventLoop.builder().build();
                async(loop, () -> await(begin.call())).join();
                loop.close();
            }
            assertThat(left.get(0).state()).as(what).isEqualTo(Promise.State.CANCELLED);
            assertThat(ProcessHandle.current().children()).as(what).isEmpty();
            assertThat(OpenFiles.watchServices()).as(what).isZero();
            if (source.canBeEnded) {
                eventually().alias(what).until(() -> !anyThreadIsIn(source.waitsIn) && OpenFiles.under(dir) == 1);
            }
        }
    }
}
