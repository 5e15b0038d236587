package dev.thenable.compiler;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.promise.Async;
import io.vavr.Tuple;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.annotation.processing.Processor;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** Compiles sources in this process. A line that should get a message ends in {@code // error: words} or {@code // warning: words}. */
final class Javac {
    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
    private static final String IMPORTS = "import static dev.thenable.promise.Async.*; import dev.thenable.promise.*;"
            + " import dev.thenable.stream.*; import java.util.*; import java.util.concurrent.*; ";

    /** The library alone, since opening every jar of the tests for each compilation is slow. */
    static final String LIBRARY = Stream.of(Async.class, EventLoop.class, Tuple.class, Nullable.class)
            .map(type -> Path.of(URI.create(type.getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toString()))
                    .toString())
            .collect(joining(File.pathSeparator));

    final Path classes;
    final List<String> options;
    Processor processor = new AwaitProcessor();
    UnaryOperator<JavaFileManager> fileManager = files -> files;

    private final Path root;
    private final Map<Path, String> sources = new LinkedHashMap<>();

    Javac(Path root) throws IOException {
        this.root = root;
        classes = Files.createDirectories(root.resolve("classes"));
        options = new ArrayList<>(List.of("-g", "-cp", LIBRARY, "-d", classes.toString()));
    }

    /** Adds the usual imports, without moving any line. */
    Javac source(String name, String code) throws IOException {
        Path file = root.resolve(name + ".java");
        Files.createDirectories(file.getParent());
        Files.writeString(
                file, name.endsWith("module-info") ? code : code.replaceFirst("^(package \\S+;)?", "$0" + IMPORTS));
        sources.put(file, code);
        return this;
    }

    /** Asserts that the messages are just those marked, and that the compilation fails if one is an error. */
    Javac compile() throws IOException {
        List<String> marked = new ArrayList<>();
        for (String code : sources.values()) {
            List<String> lines = code.lines().toList();
            for (int i = 0; i < lines.size(); i++) {
                String[] parts = lines.get(i).split("// (?=error|warning)", 2);
                if (parts.length == 2) {
                    marked.add(i + 1 + " " + parts[1]);
                }
            }
        }
        var messages = new DiagnosticCollector<JavaFileObject>();
        boolean succeeded = run(messages);
        List<String> reported = messages.getDiagnostics().stream()
                .map(each -> abridge(each, marked))
                .toList();
        assertThat(reported).containsExactlyInAnyOrderElementsOf(marked);
        assertThat(succeeded).isEqualTo(marked.stream().noneMatch(mark -> mark.matches("\\d+ error.*")));
        return this;
    }

    boolean run(DiagnosticCollector<JavaFileObject> messages) throws IOException {
        try (StandardJavaFileManager files = COMPILER.getStandardFileManager(null, null, null)) {
            var task = COMPILER.getTask(
                    null,
                    fileManager.apply(files),
                    messages,
                    options,
                    null,
                    files.getJavaFileObjectsFromPaths(sources.keySet()));
            task.setProcessors(List.of(processor));
            return task.call();
        }
    }

    private static String abridge(Diagnostic<?> message, List<String> marked) {
        String start = message.getLineNumber() + " " + message.getKind().name().toLowerCase(Locale.ROOT) + ": ";
        String text = message.getMessage(Locale.ROOT);
        return marked.stream()
                .filter(mark -> mark.startsWith(start) && text.contains(mark.substring(start.length())))
                .findFirst()
                .orElse(start + text);
    }

    Javac withoutRewriting() {
        options.add("-proc:none");
        return this;
    }

    byte[] bytesOf(String name) throws IOException {
        return Files.readAllBytes(classes.resolve(name + ".class"));
    }

    List<String> files() throws IOException {
        try (Stream<Path> all = Files.walk(classes)) {
            return all.filter(Files::isRegularFile)
                    .map(file -> file.getFileName().toString())
                    .toList();
        }
    }

    /** Calls the static method {@code test}. */
    Object call(String name) throws Exception {
        try (var loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, Javac.class.getClassLoader())) {
            return loader.loadClass(name).getMethod("test").invoke(null);
        }
    }
}
