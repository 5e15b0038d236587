package dev.thenable.fs;

import static dev.thenable.promise.Async.await;
import static dev.thenable.test.PromiseAssertions.assertRejects;
import static dev.thenable.testing.Patience.eventually;
import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
@EnabledOnOs(OS.LINUX)
class WatchTest {
    @TempDir
    Path dir;

    @RegisterExtension
    final LoopExtension test = LoopExtension.virtualTime();

    private long servicesBefore;

    @BeforeEach
    void countServices() throws IOException {
        servicesBefore = OpenFiles.watchServices();
    }

    /** Also keeps a service that is still closing out of the counts of later tests. */
    @AfterEach
    void noServiceIsLeft() {
        eventually().until(() -> OpenFiles.watchServices() <= servicesBefore);
    }

    @Test
    void firstEventSaysThatWatchingHasBegunAndChangesFollowInOrder() throws IOException {
        Path watched = Files.createDirectory(dir.resolve("watched"));
        try (var events = AsyncFiles.watch(watched)) {
            WatchEvent<?> first = events.next().join().get();
            assertThat(first.kind()).isSameAs(OVERFLOW);
            assertThat(first.count()).isZero();

            Files.delete(Files.writeString(watched.resolve("a"), "text"));

            assertThat(events.take(3)
                            .map(event -> event.kind() + " " + event.context())
                            .toList()
                            .join())
                    .containsExactly("ENTRY_CREATE a", "ENTRY_MODIFY a", "ENTRY_DELETE a");
        }
    }

    @Test
    void consumerThatFallsBehindIsToldOfTheLoss() throws IOException {
        try (var events = AsyncFiles.watch(dir, ENTRY_CREATE)) {
            events.next().join();
            Flood.in(dir, 1);

            WatchEvent<?> loss = events.filter(event -> !event.kind().equals(ENTRY_CREATE))
                    .next()
                    .join()
                    .get();

            assertThat(loss.kind()).isSameAs(OVERFLOW);
            assertThat(loss.count()).isPositive();
        }
    }

    @Test
    void o5_waitingHoldsNeitherVirtualTimeNorFileThreadsAndATimeoutReleases() throws Exception {
        int watches = FileThreads.MAX_THREADS + 1;

        Async.await(Async.async(test.loop(), () -> {
            List<Promise<?>> waiting = new ArrayList<>();
            for (int i = 0; i < watches; i++) {
                var events = AsyncFiles.watch(dir, ENTRY_DELETE);
                await(events.next());
                waiting.add(events.toList());
            }
            await(AsyncFiles.writeString(dir.resolve("unwatched"), "text"));
            assertThat(OpenFiles.watchServices()).isGreaterThanOrEqualTo(watches);

            assertRejects(TimeoutException.class, Promise.allSettled(waiting).timeout(ofHours(1)));
        }));
    }

    @Test
    void fileOrMissingDirectoryIsRefusedAndLeavesNoService() throws IOException {
        Path file = Files.createFile(dir.resolve("file"));

        assertRejects(NotDirectoryException.class, AsyncFiles.watch(file).toList());
        assertRejects(
                NoSuchFileException.class,
                AsyncFiles.watch(dir.resolve("missing")).toList());
    }
}
