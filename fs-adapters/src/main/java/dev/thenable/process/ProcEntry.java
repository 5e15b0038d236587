package dev.thenable.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** What Linux tells of a process under {@code /proc}. Any thread. */
final class ProcEntry {
    private static final int STANDARD_STREAMS = 3;

    // Counted from the field after the name.
    private static final int STATE_FIELD = 0;
    private static final int PARENT_FIELD = 1;
    private static final int THREADS_FIELD = 17;
    private static final int START_FIELD = 19;

    final long pid;
    final long parent;

    /** In clock ticks since boot. */
    final long start;

    /** Whether it has exited, and waits for its parent to notice. The JDK counts that as alive. */
    final boolean isZombie;

    /** Guarded by this. Read when first needed. */
    private @Nullable Set<String> pipes;

    private ProcEntry(long pid, String[] fields) {
        this.pid = pid;
        parent = Long.parseLong(fields[PARENT_FIELD]);
        start = Long.parseLong(fields[START_FIELD]);
        isZombie = fields[STATE_FIELD].equals("Z") && Integer.parseInt(fields[THREADS_FIELD]) <= 1;
    }

    /** Null if the process is gone, or this is not Linux. An interrupt would close a channel, so this uses none. */
    static @Nullable ProcEntry of(long pid) {
        try (InputStream in = new FileInputStream("/proc/" + pid + "/stat")) {
            byte[] bytes = new byte[1024];
            String line = new String(bytes, 0, in.readNBytes(bytes, 0, bytes.length), ISO_8859_1);
            String afterName = line.substring(line.lastIndexOf(')') + 1); // which may hold any character
            String[] fields = afterName.strip().split(" ", START_FIELD + 2);
            return fields.length > START_FIELD ? new ProcEntry(pid, fields) : null;
        } catch (IOException goneOrForbidden) {
            return null;
        }
    }

    /** The names of the pipes that are its standard streams. */
    synchronized Set<String> pipes() {
        if (pipes == null) {
            pipes = readPipes(descriptor -> true);
        }
        return pipes;
    }

    Set<String> readPipes(IntPredicate descriptors) {
        Set<String> names = new HashSet<>();
        for (int descriptor = 0; descriptor < STANDARD_STREAMS; descriptor++) {
            String target = descriptors.test(descriptor) ? targetOf(descriptor) : "";
            if (target.startsWith("pipe:")) {
                names.add(target);
            }
        }
        return names;
    }

    private String targetOf(int descriptor) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + pid + "/fd/" + descriptor))
                    .toString();
        } catch (IOException goneOrForbidden) {
            return "";
        }
    }
}
