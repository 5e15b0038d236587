package dev.thenable.fs;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static java.nio.file.FileVisitOption.FOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.thenable.stream.AsyncStream;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
@EnabledOnOs({OS.LINUX, OS.MAC})
class WalkTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, Integer.MAX_VALUE})
    void givesWhatFilesWalkGives(int maxDepth) throws IOException {
        Path root = Files.createDirectory(dir.resolve("root"));
        for (int i = 0; i < 600; i++) {
            Files.createFile(
                    Files.createDirectories(root.resolve(i % 3 + "/" + i % 5)).resolve("file" + i));
        }
        Path outside = Files.createDirectories(dir.resolve("outside/inner")).getParent();
        Path link = Files.createSymbolicLink(root.resolve("link"), outside);
        Files.createSymbolicLink(root.resolve("dangling"), dir.resolve("missing"));

        for (Path start : List.of(root, link, root.resolve("0/0/file0"))) {
            try (Stream<Path> plain = Files.walk(start, maxDepth);
                    Stream<Path> following = Files.walk(start, maxDepth, FOLLOW_LINKS)) {
                assertThat(AsyncFiles.walk(start, maxDepth).toList().join()).isEqualTo(plain.toList());
                assertThat(AsyncFiles.walk(start, maxDepth, FOLLOW_LINKS)
                                .toList()
                                .join())
                        .isEqualTo(following.toList());
            }
        }
    }

    @Test
    void cycleOfFollowedLinksFailsAfterThePathsBeforeIt() throws IOException {
        Path cycle = Files.createSymbolicLink(dir.resolve("cycle"), dir);
        List<Path> seen = new ArrayList<>();

        assertThat(assertRejects(
                        FileSystemLoopException.class,
                        AsyncFiles.walk(dir, FOLLOW_LINKS).forEach(seen::add)))
                .hasMessage(cycle.toString());
        assertThat(seen).containsExactly(dir);
    }

    @Test
    void unreadableDirectoryFailsTheWalkButNotAtDepthOne() throws IOException {
        Path locked = Files.createDirectory(dir.resolve("locked"));
        Files.setPosixFilePermissions(locked, Set.of());
        assumeFalse(Files.isReadable(locked), "root reads everything");

        assertThat(assertRejects(
                        AccessDeniedException.class, AsyncFiles.walk(dir).toList()))
                .hasMessage(locked.toString());
        assertThat(AsyncFiles.walk(dir, 1).toList().join()).containsExactly(dir, locked);
    }

    @Test
    void entriesDeletedDuringTheWalkAreNoError() throws IOException {
        List<Path> files = new ArrayList<>();
        for (int i = 0; i < 1_200; i++) {
            files.add(Files.createFile(dir.resolve(Integer.toString(i))));
        }
        try (AsyncStream<Path> walk = AsyncFiles.walk(dir)) {
            walk.next().join();
            for (Path file : files) {
                Files.delete(file);
            }

            assertThat(walk.toList().join()).isNotEmpty().hasSizeLessThan(files.size());
        }
    }
}
