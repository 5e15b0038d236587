package dev.thenable.docs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/** Compiles examples in one run of javac, with the imports that they leave out. */
final class ExampleCompiler {
    private static final String HEADER = """
            package dev.thenable.docs;
            import static dev.thenable.promise.Async.*;
            import static java.time.Duration.*;
            import dev.thenable.compute.*;
            import dev.thenable.fs.*;
            import dev.thenable.io.*;
            import dev.thenable.loop.*;
            import dev.thenable.net.*;
            import dev.thenable.parallel.*;
            import dev.thenable.process.*;
            import dev.thenable.promise.*;
            import dev.thenable.stream.*;
            import io.vavr.control.*;
            import java.io.*;
            import java.net.*;
            import java.nio.*;
            import java.nio.channels.*;
            import java.nio.charset.*;
            import java.nio.file.*;
            import java.util.*;
            import java.util.concurrent.*;
            import java.util.stream.*;
            """;

    private final Path dir;
    private final List<String> arguments =
            new ArrayList<>(List.of("-proc:none", "-encoding", "UTF-8", "--release", "17"));

    /** Sources and classes go to {@code dir}. */
    ExampleCompiler(Path dir) {
        this.dir = dir;
        arguments.addAll(List.of("-d", dir.toString(), "-cp", System.getProperty("java.class.path")));
    }

    void add(String className, String source) throws IOException {
        addAsItIs(className, HEADER + source);
    }

    /** For a whole program, which must bring its own imports. */
    void addAsItIs(String className, String source) throws IOException {
        arguments.add(
                Files.writeString(dir.resolve(className + ".java"), source).toString());
    }

    /** Compiles what was added, and gives javac's complaints, or "" if it succeeded. */
    String errors() {
        var messages = new ByteArrayOutputStream();
        int status =
                ToolProvider.getSystemJavaCompiler().run(null, messages, messages, arguments.toArray(String[]::new));
        return status == 0 ? "" : "javac exited with " + status + "\n" + messages.toString(UTF_8);
    }
}
