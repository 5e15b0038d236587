package dev.thenable.fs;

import static dev.thenable.promise.Async.await;
import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.FileVisitOption.FOLLOW_LINKS;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.thenable.promise.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PathOperationsTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(strings = {"disk", "jimfs unix", "jimfs windows", "zip"})
    void everyOperationWorksOnAnyFileSystem(String kind) throws Exception {
        try (FileSystem other = switch (kind) {
            case "jimfs unix" -> Jimfs.newFileSystem(Configuration.unix());
            case "jimfs windows" -> Jimfs.newFileSystem(Configuration.windows());
            case "zip" -> FileSystems.newFileSystem(dir.resolve("a.zip"), Map.of("create", "true"));
            default -> null;
        }) {
            Path top = other == null ? dir.resolve("top") : other.getPath("top").toAbsolutePath();
            Path sub = top.resolve("sub");
            assertThat(await(AsyncFiles.createDirectories(sub))).isEqualTo(sub).isDirectory();

            await(AsyncFiles.writeAtomically(sub.resolve("c"), "first"));
            Path c = await(AsyncFiles.writeAtomically(sub.resolve("c"), "second"));
            Path a = await(AsyncFiles.copy(c, sub.resolve("a")));
            Path b = await(AsyncFiles.move(await(AsyncFiles.copy(c, top.resolve("x"))), sub.resolve("b")));
            assertThat(await(AsyncFiles.list(sub))).containsExactly(a, b, c);
            assertThat(await(AsyncFiles.list(top))).containsExactly(sub);
            assertThat(await(AsyncFiles.readAttributes(b)).size()).isEqualTo(6);

            await(Promise.using(
                    AsyncFiles.open(b, READ, WRITE), file -> file.write(UTF_8.encode("ure"), 3), AsyncFile::close));
            assertThat(await(AsyncFiles.readString(b))).isEqualTo("secure");
            ByteBuffer tail = ByteBuffer.allocate(10);
            int count = await(Promise.using(AsyncFiles.open(b), file -> file.read(tail, 2), AsyncFile::close));
            assertThat(count).isEqualTo(4);
            assertThat(UTF_8.decode(tail.flip()).toString()).isEqualTo("cure");

            await(AsyncFiles.delete(a));
            assertThat(await(AsyncFiles.exists(a))).isFalse();
            assertThat(await(AsyncFiles.exists(b))).isTrue();
            await(AsyncFiles.deleteTree(top));
            assertThat(top).doesNotExist();
        }
    }

    @Test
    void copyAndMoveReplaceOnlyIfAsked() throws IOException {
        Path source = Files.writeString(dir.resolve("source"), "new");
        Path target = Files.writeString(dir.resolve("target"), "old");

        assertRejects(FileAlreadyExistsException.class, AsyncFiles.copy(source, target));
        assertRejects(FileAlreadyExistsException.class, AsyncFiles.move(source, target));
        assertThat(AsyncFiles.copy(source, target, REPLACE_EXISTING).join()).hasContent("new");
        AsyncFiles.move(source, target, REPLACE_EXISTING).join();
        assertThat(source).doesNotExist();
    }

    @Test
    void copyToAFullFileSystemNamesBothFiles() throws IOException {
        Path source = Files.write(dir.resolve("source"), new byte[200_000]);
        try (FileSystem small = Jimfs.newFileSystem(
                Configuration.unix().toBuilder().setMaxSize(100_000).build())) {
            assertThat(assertRejects(FileSystemException.class, AsyncFiles.copy(source, small.getPath("/target"))))
                    .hasMessageContainingAll(source.toString(), "/target", "out of disk space");
        }
    }

    @Test
    void missingFileRejectsWithItsName() {
        Path missing = dir.resolve("missing");
        List<Supplier<Promise<?>>> calls = List.of(
                () -> AsyncFiles.copy(missing, dir.resolve("to")),
                () -> AsyncFiles.move(missing, dir.resolve("to")),
                () -> AsyncFiles.delete(missing),
                () -> AsyncFiles.deleteTree(missing),
                () -> AsyncFiles.readAttributes(missing),
                () -> AsyncFiles.list(missing),
                () -> AsyncFiles.open(missing));

        assertThat(calls)
                .allSatisfy(call -> assertThat(assertRejects(NoSuchFileException.class, call.get()))
                        .hasMessageContaining(missing.toString()));
    }

    @Test
    void wrongKindOfFileRejectsWithItsName() throws IOException {
        Path file = Files.createFile(dir.resolve("file"));

        assertThat(assertRejects(NotDirectoryException.class, AsyncFiles.list(file)))
                .hasMessageContaining(file.toString());
        assertThat(assertRejects(FileAlreadyExistsException.class, AsyncFiles.createDirectories(file)))
                .hasMessageContaining(file.toString());
        assertThat(assertRejects(DirectoryNotEmptyException.class, AsyncFiles.delete(dir)))
                .hasMessageContaining(dir.toString());
    }

    @Test
    void listIsSorted() throws IOException {
        List<Path> entries =
                IntStream.range(100, 150).mapToObj(i -> dir.resolve("f" + i)).toList();
        for (Path entry : entries) {
            Files.createFile(entry);
        }

        assertThat(AsyncFiles.list(dir).join()).isEqualTo(entries).isUnmodifiable();
    }

    @Nested
    @DisabledOnOs(OS.WINDOWS)
    class Links {
        private Path outside;
        private Path tree;
        private Path link;

        @BeforeEach
        void linkFromATreeToADirectoryOutsideIt() throws IOException {
            outside = Files.createDirectory(dir.resolve("outside"));
            Files.createFile(outside.resolve("kept"));
            tree = Files.createDirectory(dir.resolve("tree"));
            link = Files.createSymbolicLink(tree.resolve("link"), outside);
            Files.createSymbolicLink(tree.resolve("dangling"), dir.resolve("nowhere"));
        }

        @Test
        void deleteTreeLeavesTargetsAlone() {
            AsyncFiles.deleteTree(tree).join();

            assertThat(tree).doesNotExist();
            assertThat(outside.resolve("kept")).exists();
        }

        @Test
        void deleteTreeOfALinkDeletesOnlyTheLink() {
            AsyncFiles.deleteTree(link).join();

            assertThat(link).doesNotExist();
            assertThat(outside.resolve("kept")).exists();
        }

        @Test
        void deleteTreeEmptiesLinkedDirectoriesIfAsked() {
            AsyncFiles.deleteTree(tree, FOLLOW_LINKS).join();

            assertThat(tree).doesNotExist();
            assertThat(outside).isEmptyDirectory();
        }

        @Test
        void followingACycleRejects() throws IOException {
            Files.createSymbolicLink(tree.resolve("self"), tree);

            assertRejects(FileSystemLoopException.class, AsyncFiles.deleteTree(tree, FOLLOW_LINKS));
        }

        @Test
        void queriesFollowLinksUnlessToldNotTo() {
            assertThat(AsyncFiles.readAttributes(link).join().isDirectory()).isTrue();
            assertThat(AsyncFiles.readAttributes(link, PosixFileAttributes.class, NOFOLLOW_LINKS)
                            .join()
                            .isSymbolicLink())
                    .isTrue();
            assertThat(AsyncFiles.exists(tree.resolve("dangling")).join()).isFalse();
            assertThat(AsyncFiles.exists(tree.resolve("dangling"), NOFOLLOW_LINKS)
                            .join())
                    .isTrue();
        }

        @Test
        void linkToADirectoryCountsAsCreated() {
            assertThat(AsyncFiles.createDirectories(link).join()).isSymbolicLink();
        }
    }

    @Test
    void l4_deleteTreeNeedsNoStackForDepth() throws Exception {
        try (FileSystem memory = Jimfs.newFileSystem(Configuration.unix())) {
            Path top = memory.getPath("/top");
            Path deepest = Files.createDirectory(top);
            for (int depth = 0; depth < 1_500; depth++) {
                deepest = Files.createDirectory(deepest.resolve("d"));
            }
            Executor smallStack = task -> new Thread(null, task, "small-stack", 128 * 1024).start();

            await(Promise.blocking(() -> Directories.deleteTree(top, Set.of()), smallStack));

            assertThat(top).doesNotExist();
        }
    }

    @Test
    void c3_cancelStopsDeleteTree() throws Exception {
        Path file = Files.createFile(dir.resolve("file"));

        CancelledWork.run(() -> Directories.deleteTree(dir, Set.of()));

        assertThat(file).exists();
    }

    @Test
    void e6_badArgumentsThrowAtTheCall() throws IOException {
        try (FileSystem memory = Jimfs.newFileSystem(Configuration.unix())) {
            assertThatIllegalArgumentException().isThrownBy(() -> AsyncFiles.deleteTree(memory.getPath("")));
        }
        assertThatNullPointerException().isThrownBy(() -> AsyncFiles.copy(dir, null));
        assertThatNullPointerException().isThrownBy(() -> AsyncFiles.move(dir, dir, (CopyOption) null));
        assertThatNullPointerException().isThrownBy(() -> AsyncFiles.list(null));
        assertThatNullPointerException().isThrownBy(() -> AsyncFiles.open(null));
        assertThatNullPointerException().isThrownBy(() -> AsyncFiles.writeAtomically(dir, (byte[]) null));
    }
}
