package dev.thenable.fs;

import static dev.thenable.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The descriptors of this process, as Linux lists them. */
final class OpenFiles {
    private OpenFiles() {}

    static long under(Path dir) throws IOException {
        return count(dir.toRealPath().toString());
    }

    static long watchServices() throws IOException {
        return count("anon_inode:inotify");
    }

    /** The directories that all watch services watch. */
    static long watches() throws IOException {
        long watches = 0;
        for (Path descriptor : Directories.list(Path.of("/proc/self/fd"))) {
            if (targetOf(descriptor).startsWith("anon_inode:inotify")) {
                watches += Files.readAllLines(Path.of("/proc/self/fdinfo").resolve(descriptor.getFileName())).stream()
                        .filter(line -> line.startsWith("inotify"))
                        .count();
            }
        }
        return watches;
    }

    static void awaitNoneUnder(Path dir) {
        eventually().until(() -> under(dir) == 0);
    }

    private static long count(String prefix) throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.filter(each -> targetOf(each).startsWith(prefix)).count();
        }
    }

    private static String targetOf(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }
}
