package dev.thenable.samples;

import dev.thenable.loop.LoopStalledException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A JVM of its own for a sample that needs a signal or another environment. */
final class SampleJvm {
    /** The message and the stack trace alone, which is how a report looks while the JVM exits. */
    private static final String LOG_FORMAT = "%5$s%6$s";

    private static final Pattern STALL_REPORT = Pattern.compile("Unhandled error on event loop .*\\R"
            + Pattern.quote(LoopStalledException.class.getName()) + ": .*\\R(?:\\t.*\\R)*+");

    private SampleJvm() {}

    static List<String> command(Class<?> main, String... args) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.util.logging.SimpleFormatter.format=" + LOG_FORMAT,
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(args));
        return command;
    }

    /** A new JVM loads its classes on the loop, so a stall (E5) only says that the machine is slow. */
    static String withoutStallReports(String errorOutput) {
        return STALL_REPORT.matcher(errorOutput).replaceAll("");
    }
}
