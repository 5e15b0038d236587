package dev.thenable.fs;

import static dev.thenable.promise.Async.await;
import static dev.thenable.test.PromiseAssertions.assertRejects;
import static dev.thenable.testing.Patience.eventually;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import com.google.common.jimfs.WatchServiceConfiguration;
import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import dev.thenable.promise.Promise;
import dev.thenable.stream.AsyncStream;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
@EnabledOnOs(OS.LINUX)
class WatchTreeTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.virtualTime();

    private Path root;
    private Path outside;
    private long servicesBefore;
    private AsyncStream<WatchEvent<?>> events = AsyncStream.from(List.<WatchEvent<?>>of());

    @BeforeEach
    void makeTheRoot(@TempDir Path temp) throws IOException {
        root = Files.createDirectory(temp.resolve("root"));
        outside = Files.createDirectory(temp.resolve("outside"));
        servicesBefore = OpenFiles.watchServices();
    }

    @AfterEach
    void nothingIsLeft() {
        events.close();
        awaitNoService();
    }

    @Test
    void givesRelativePathsAndReportsDeletionsInnermostFirst() throws IOException {
        create("a/b/old");
        watch();

        Files.writeString(root.resolve("a/b/new"), "text");
        assertThat(until("ENTRY_MODIFY a/b/new")).containsExactly("ENTRY_CREATE a/b/new", "ENTRY_MODIFY a/b/new");
        AsyncFiles.deleteTree(root.resolve("a")).join();

        assertThat(until("ENTRY_DELETE a"))
                .hasSize(4)
                .contains("ENTRY_DELETE a/b/old", "ENTRY_DELETE a/b/new")
                .endsWith("ENTRY_DELETE a/b", "ENTRY_DELETE a");
    }

    @Test
    void treeThatIsMovedInIsReportedFollowedAndLetGoWhenMovedOut() throws IOException {
        Files.createFile(Files.createDirectories(outside.resolve("a/b")).resolve("file"));
        long before = OpenFiles.watches();
        watch();

        Files.move(outside.resolve("a"), root.resolve("a"));
        assertThat(until("ENTRY_CREATE a/b/file"))
                .containsExactly("ENTRY_CREATE a", "ENTRY_CREATE a/b", "ENTRY_CREATE a/b/file");
        assertThat(OpenFiles.watches() - before).isEqualTo(3);

        Files.move(root.resolve("a"), outside.resolve("a"));
        assertThat(until("ENTRY_DELETE a")).hasSize(1);
        assertThat(OpenFiles.watches() - before).isEqualTo(1);
    }

    @Test
    void renamedFolderIsFollowedUnderItsNewName() throws IOException {
        create("old/deep/file");
        watch(ENTRY_CREATE);

        Files.move(root.resolve("old"), root.resolve("new"));
        until("ENTRY_CREATE new/deep/file");
        create("new/deep/later");

        assertThat(until("ENTRY_CREATE new/deep/later")).hasSize(1);
    }

    @Test
    void withoutCreationFoldersAreFollowedAndTheirFilesCountAsModified() throws IOException {
        Files.writeString(Files.createDirectories(outside.resolve("a/b")).resolve("file"), "text");
        watch(ENTRY_MODIFY, ENTRY_DELETE);

        Files.move(outside.resolve("a"), root.resolve("a"));
        assertThat(until("ENTRY_MODIFY a/b/file")).hasSize(1);
        Files.delete(root.resolve("a/b/file"));

        assertThat(until("ENTRY_DELETE a/b/file")).hasSize(1);
    }

    @Test
    void linksAreEntriesAndOnlyTheRootIsFollowed() throws IOException {
        Files.createSymbolicLink(root.resolve("cycle"), root);
        Files.createFile(outside.resolve("file"));
        root = Files.createSymbolicLink(outside.resolve("link"), root);
        long before = OpenFiles.watches();
        watch();

        Files.createSymbolicLink(root.resolve("out"), outside);
        create("end");

        assertThat(until("ENTRY_CREATE end")).containsExactly("ENTRY_CREATE out", "ENTRY_CREATE end");
        assertThat(OpenFiles.watches() - before).isEqualTo(1);
    }

    @Test
    void folderWhoseCreationWasLostIsWatchedAfterTheOverflow() throws IOException {
        watch(ENTRY_CREATE);
        Flood.in(root, 2);
        create("lost/deep/file");

        until("OVERFLOW null");
        // A further overflow excuses the file made before it, and there are only so many.
        List<String> seen;
        int made = 0;
        do {
            String later = "lost/deep/later" + made++;
            create(later);
            seen = until("ENTRY_CREATE " + later, "OVERFLOW null");
        } while (seen.contains("OVERFLOW null"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void eventsRebuildATreeThatChangesAtRandom(int seed) throws IOException {
        long before = OpenFiles.watches();
        watch(ENTRY_CREATE, ENTRY_DELETE);
        Set<Path> mirror = new HashSet<>();
        Random random = new Random(seed);

        for (int round = 0; round < 10; round++) {
            for (int i = 0; i < 25; i++) {
                changeAtRandom(random);
            }
            // The first mark is behind all those changes. A key that it overtook is ahead of the second.
            for (String mark : List.of("mark" + round, "again" + round)) {
                create(mark);
                until("ENTRY_CREATE " + mark).forEach(event -> apply(event, mirror));
            }
            assertThat(mirror).containsExactlyInAnyOrderElementsOf(entries());
        }
        long folders = entries().stream().filter(Files::isDirectory).count();
        assertThat(OpenFiles.watches() - before).isEqualTo(folders + 1);
    }

    @Test
    void followsFoldersOnAServiceThatPolls() throws IOException {
        try (FileSystem polled = Jimfs.newFileSystem(Configuration.unix().toBuilder()
                .setWatchServiceConfiguration(WatchServiceConfiguration.polling(5, TimeUnit.MILLISECONDS))
                .build())) {
            root = Files.createDirectory(polled.getPath("root"));
            watch(ENTRY_CREATE);

            create("a/b/file");
            assertThat(until("ENTRY_CREATE a/b/file")).contains("ENTRY_CREATE a", "ENTRY_CREATE a/b");
            events.closeAsync().join();
        }
    }

    @Test
    void o5_waitingDoesNotHoldVirtualTimeAndATimeoutReleases() throws Exception {
        create("a/file");
        await(Async.async(test.loop(), () -> {
            var changes = AsyncFiles.watchTree(root);
            await(changes.next());
            assertRejects(TimeoutException.class, changes.toList().timeout(ofHours(1)));
        }));

        awaitNoService();
    }

    @Test
    void c3_cancellingAtAnyPointOfTheStartReleases() throws Exception {
        for (int i = 0; i < 20; i++) {
            create("folder" + i + "/file");
        }
        var ended = new CountDownLatch(30);
        for (int spins = 0; spins < 30; spins++) {
            Promise<?> all = AsyncFiles.watchTree(root).toList().andFinally(ended::countDown);
            for (int i = 0; i < spins * 2_000; i++) {
                Thread.onSpinWait();
            }
            assertThat(all.cancel()).isTrue();
        }

        ended.await(); // or a service may have yet to open
        awaitNoService();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void l1_closingTheLoopReleases(boolean hosted) throws Exception {
        ExecutorService host = Executors.newSingleThreadExecutor();
        try {
            EventLoop loop = test.newLoop(hosted ? EventLoop.builder().host(host) : EventLoop.builder());
            CountDownLatch begun = new CountDownLatch(1);
            Async.async(loop, () -> await(AsyncFiles.watchTree(root).forEach(event -> begun.countDown())));
            begun.await();

            loop.close();

            awaitNoService();
        } finally {
            host.shutdown();
        }
    }

    @Test
    void e6_badRootsAndKindsAreRefused() throws IOException {
        assertRejects(
                NotDirectoryException.class,
                AsyncFiles.watchTree(create("file")).toList());
        assertRejects(
                NoSuchFileException.class,
                AsyncFiles.watchTree(root.resolve("missing")).toList());
        assertThatNullPointerException().isThrownBy(() -> AsyncFiles.watchTree(null));
        assertThatIllegalArgumentException().isThrownBy(() -> AsyncFiles.watchTree(root, OVERFLOW));
    }

    private void changeAtRandom(Random random) throws IOException {
        List<Path> all = entries();
        List<Path> folders = new ArrayList<>(List.of(root));
        all.stream().filter(Files::isDirectory).forEach(folders::add);
        Path fresh = folders.get(random.nextInt(folders.size())).resolve("n" + random.nextInt(3));
        Path old = folders.get(random.nextInt(folders.size()));
        int choice = random.nextInt(10);
        if (choice == 0 && !old.equals(root)) {
            Directories.deleteTree(old, Set.of());
        } else if (Files.exists(fresh)) {
            if (!Files.isDirectory(fresh)) {
                Files.delete(fresh);
            }
        } else if (choice < 5 && !fresh.startsWith(old)) {
            Files.move(old, fresh, ATOMIC_MOVE);
        } else if (choice < 8) {
            Files.createDirectory(fresh);
        } else {
            Files.createFile(fresh);
        }
    }

    private void apply(String event, Set<Path> mirror) {
        assertThat(event).startsWith("ENTRY_");
        Path path = root.resolve(event.substring(event.indexOf(' ') + 1));
        if (event.startsWith("ENTRY_CREATE")) {
            mirror.add(path);
        } else {
            mirror.removeIf(each -> each.startsWith(path));
        }
    }

    private List<Path> entries() throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.skip(1).sorted().toList();
        }
    }

    private void watch(WatchEvent.Kind<?>... kinds) {
        events = AsyncFiles.watchTree(root, kinds);
        WatchEvent<?> first = events.next().join().get();
        assertThat(first.kind()).isSameAs(OVERFLOW);
        assertThat(first.count()).isZero();
    }

    /** The events up to and with one of these. Fails if none comes. */
    private List<String> until(String... last) {
        List<String> seen = new ArrayList<>();
        do {
            seen.add(text(events.next().timeout(ofSeconds(20)).join().get()));
        } while (!List.of(last).contains(seen.get(seen.size() - 1)));
        return seen;
    }

    private Path create(String name) throws IOException {
        Path file = root.resolve(name);
        if (!Files.isDirectory(file.getParent())) {
            Files.createDirectories(file.getParent());
        }
        return Files.createFile(file);
    }

    private void awaitNoService() {
        eventually().until(() -> OpenFiles.watchServices() <= servicesBefore);
    }

    private static String text(WatchEvent<?> event) {
        return event.kind() + " " + event.context();
    }
}
