package dev.thenable.fs;

import static dev.thenable.promise.Async.async;
import static dev.thenable.promise.Async.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class FileThreadsTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.virtualTime();

    private Path file;

    @BeforeEach
    void writeTheFile(@TempDir Path dir) throws IOException {
        file = Files.writeString(dir.resolve("file"), "content");
    }

    @Test
    void anyNumberOfCallsShareAFewDaemonThreads() {
        var calls = Stream.generate(() -> FileThreads.run(file, Thread::currentThread))
                .limit(5_000)
                .toList();

        assertThat(Set.copyOf(Promise.gather(calls).join()))
                .hasSizeBetween(1, FileThreads.MAX_THREADS)
                .allMatch(Thread::isDaemon);
    }

    @Test
    void concurrentCallsEachGetTheirOwnFile() {
        List<String> names = IntStream.range(0, 500).mapToObj(Integer::toString).toList();

        var roundTrips = names.stream()
                .map(name ->
                        AsyncFiles.writeString(file.resolveSibling(name), name).then(AsyncFiles::readString))
                .toList();

        assertThat(Promise.gather(roundTrips).join()).isEqualTo(names);
    }

    @Test
    void fileThreadInheritsNoThreadLocal() throws InterruptedException {
        var user = new InheritableThreadLocal<String>();
        var seen = new StringBuilder();
        user.set("the first caller");

        Thread thread = FileThreads.newThread(() -> seen.append(user.get()));
        thread.start();
        thread.join();

        assertThat(seen).hasToString("null");
    }

    @Test
    void t2_handlerRunsOnTheCallersLoop() {
        var handledOn =
                Promise.startOn(test.loop(), () -> AsyncFiles.readString(file).map(text -> EventLoop.current()));

        assertThat(handledOn.join()).isSameAs(test.loop());
    }

    @Test
    void o5_virtualTimeWaitsForFileWork() {
        var winner = async(test.loop(), () -> {
            Promise<String> timer = Promise.sleep(Duration.ofNanos(1)).map(nothing -> "timer");
            return await(Promise.race(timer, AsyncFiles.readString(file)));
        });

        assertThat(winner.join()).isEqualTo("content");
    }
}
