package dev.thenable.fs;

import static dev.thenable.test.PromiseAssertions.assertRejects;
import static dev.thenable.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.testing.LoopExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
@EnabledOnOs(OS.LINUX)
class LostDirectoryTest {
    @RegisterExtension
    final LoopExtension test = LoopExtension.realTime();

    @TempDir
    Path base;

    @ParameterizedTest
    @ValueSource(strings = {"moved", "deleted", "made anew", "swapped", "parent swapped", "link changed"})
    void f2_bothKindsOfWatchFailAndReportNoOtherDirectorysFiles(String fate) throws IOException {
        long servicesBefore = OpenFiles.watchServices();
        Path real = Files.createDirectories(base.resolve("parent/inbox"));
        Path watched = fate.equals("link changed") ? Files.createSymbolicLink(base.resolve("link"), real) : real;
        List<Promise<?>> nextEvents = new ArrayList<>();
        for (var changes : List.of(AsyncFiles.watch(watched), AsyncFiles.watchTree(watched))) {
            changes.next().join();
            nextEvents.add(changes.next());
        }

        Path archive = base.resolve("archive");
        switch (fate) {
            case "moved" -> Files.move(real, archive);
            case "deleted" -> Files.delete(real);
            case "made anew" -> {
                Files.delete(real);
                Files.createDirectory(real);
            }
            case "swapped" -> {
                Files.move(real, archive);
                Files.createDirectory(real);
                Files.createFile(archive.resolve("archived"));
            }
            case "parent swapped" -> {
                Files.move(real.getParent(), archive);
                Files.createDirectories(real);
                Files.createFile(archive.resolve("inbox/archived"));
            }
            default -> {
                Files.delete(watched);
                Files.createSymbolicLink(watched, Files.createDirectory(archive));
                Files.createFile(real.resolve("archived"));
            }
        }

        Promise.allSettled(nextEvents).join();
        for (Promise<?> next : nextEvents) {
            assertThat(assertRejects(NoSuchFileException.class, next))
                    .hasMessageContainingAll(watched.toString(), "moved, deleted or replaced");
        }
        eventually().until(() -> OpenFiles.watchServices() <= servicesBefore);
    }
}
