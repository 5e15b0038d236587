package dev.thenable.compiler.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** A folder of class files, made by the running JDK's javac at its own language level. */
record Compilation(Path classes) {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();

    /** Shared, so that the class path is read once. */
    private static final StandardJavaFileManager FILES = JAVAC.getStandardFileManager(null, null, UTF_8);

    static Compilation plain(Path folder, String name, String source, String debugOption) throws IOException {
        return compile(folder, name, source, debugOption, "-proc:none");
    }

    static Compilation rewritten(Path folder, String name, String source, String debugOption) throws IOException {
        return compile(folder, name, source, debugOption, "-processor", "dev.thenable.compiler.AwaitProcessor");
    }

    private static synchronized Compilation compile(Path folder, String name, String source, String... options)
            throws IOException {
        Path classes = Files.createTempDirectory(folder, name);
        Path file = Files.writeString(classes.resolve(name + ".java"), source);
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.addAll(List.of("-d", classes.toString()));
        StringWriter messages = new StringWriter();
        if (!JAVAC.getTask(messages, FILES, null, arguments, null, FILES.getJavaFileObjects(file))
                .call()) {
            throw new AssertionError(messages);
        }
        return new Compilation(classes);
    }

    URLClassLoader newLoader() throws IOException {
        return new URLClassLoader(new URL[] {classes.toUri().toURL()}, Compilation.class.getClassLoader());
    }

    /** Links every class, which has the JVM verify it, and initialises none. */
    void verifyAll(ClassLoader loader) throws IOException, ClassNotFoundException {
        try (Stream<Path> files = Files.list(classes)) {
            for (String name : files.map(file -> file.getFileName().toString()).toList()) {
                if (name.endsWith(".class")) {
                    var unused = loader.loadClass(name.replace(".class", "")).getDeclaredMethods();
                }
            }
        }
    }
}
