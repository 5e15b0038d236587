package dev.thenable.fs;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** More changes than a watch can keep. Fewer might all wait in the kernel, and then be read as fast as they come. */
final class Flood {
    /** Linux's default for {@code fs.inotify.max_queued_events}. */
    private static final int KEPT_BY_THE_KERNEL = 16_384;

    /** More than the JDK's buffers and a batch that is read ahead hold together. */
    private static final int KEPT_BY_THE_JVM = 3_000;

    private Flood() {}

    /** Renames a file to and fro, which is one event each time for a watch of creations, and two for one of all kinds. */
    static void in(Path dir, int eventsPerRename) throws IOException {
        Path[] names = {Files.createFile(dir.resolve("to")), dir.resolve("fro")};
        for (int i = 0; i < (KEPT_BY_THE_KERNEL + KEPT_BY_THE_JVM) / eventsPerRename; i++) {
            Files.move(names[i % 2], names[1 - i % 2], ATOMIC_MOVE);
        }
    }
}
