package dev.thenable.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a class of the tests in a JVM of its own, for what needs a small heap or other options. */
public final class ChildJvm {
    /** The JVM's own threads read how much memory is free, and give the descriptor back once the rest are taken. */
    private static final List<String> NO_FILES_IN_THE_BACKGROUND = List.of(
            "-XX:+IgnoreUnrecognizedVMOptions", "-XX:-UseContainerSupport", "-XX:-UseDynamicNumberOfCompilerThreads");

    private ChildJvm() {}

    /** Returns all that the child printed. Fails, showing that, unless it exits with status 0 in time. */
    public static String run(Class<?> main, List<String> jvmOptions, Duration timeout, String... args)
            throws IOException, InterruptedException {
        return run(List.of(), main, jvmOptions, timeout, args);
    }

    /** Likewise, on a POSIX system, with a limit on open files. */
    public static String runWithDescriptors(int limit, Class<?> main, Duration timeout, String... args)
            throws IOException, InterruptedException {
        List<String> launcher = List.of("sh", "-c", "ulimit -n " + limit + " && exec \"$@\"", "sh");
        return run(launcher, main, NO_FILES_IN_THE_BACKGROUND, timeout, args);
    }

    private static String run(
            List<String> launcher, Class<?> main, List<String> jvmOptions, Duration timeout, String... args)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(launcher);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(args));
        // A file, because a pipe that nobody reads would block a talkative child.
        Path file = Files.createTempFile("child-jvm", ".log");
        try {
            Process child = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(file.toFile())
                    .start();
            boolean inTime;
            try {
                inTime = child.waitFor(timeout.toNanos(), TimeUnit.NANOSECONDS);
            } finally {
                child.destroyForcibly().waitFor();
            }
            String output = Files.readString(file);
            assertThat(inTime)
                    .as("%s ended within %s. It printed:%n%s", main, timeout, output)
                    .isTrue();
            assertThat(child.exitValue())
                    .as("exit status of %s. It printed:%n%s", main, output)
                    .isZero();
            return output;
        } finally {
            Files.delete(file);
        }
    }
}
