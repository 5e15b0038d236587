package dev.thenable.compiler;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thenable.compiler.rewrite.ClassRewriter;
import dev.thenable.compiler.rewrite.RewriteException;
import dev.thenable.compiler.rewrite.SourceFacts;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import javax.annotation.processing.ProcessingEnvironment;
import javax.annotation.processing.Processor;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the processor does to class files, in each setting that it may find itself in. */
class ProcessorTest {
    private static final String EVERY_KIND_OF_CLASS = """
            package app; @Threadless public class A {
                interface Member { static Promise<Thread> get() { return async(() -> Thread.currentThread()); } }
                public static Object test() throws Exception {
                    class Local { Promise<Thread> get() { return async(() -> Thread.currentThread()); } }
                    Callable<Promise<Thread>> anonymous = new Callable<>() {
                        public Promise<Thread> call() { return async(() -> Thread.currentThread()); }
                    };
                    return run(() -> Collections.frequency(
                                    await(Promise.gather(List.of(Member.get(), new Local().get(), anonymous.call()))),
                                    Thread.currentThread()));
                }
            }
            """;

    private static final SourceFacts NO_FACTS = new SourceFacts() {
        @Override
        public boolean mayCastTo(String internalName) {
            return false;
        }

        @Override
        public Set<Reference> methodReferenceBodies() {
            return Set.of();
        }
    };

    @TempDir
    Path dir;

    private Javac everyKindOfClass() throws IOException {
        return new Javac(dir).source("app/A", EVERY_KIND_OF_CLASS);
    }

    @Test
    void w1_nestedLocalAndAnonymousClassesAreRewrittenOnceAndWithoutLint() throws Exception {
        Javac javac = everyKindOfClass();
        javac.options.add("-Xlint:all,-classfile");
        assertThat(javac.compile().call("app.A")).isEqualTo(3);
        assertThat(javac.files()).containsExactlyInAnyOrder("A.class", "A$Member.class", "A$1Local.class", "A$1.class");
        assertThat(ClassRewriter.rewrite(javac.bytesOf("app/A"), NO_FACTS, (line, warning) -> {}))
                .isEmpty();
        assertThat(ClassRewriter.rewrite(javac.bytesOf("app/A$1"), NO_FACTS, (line, warning) -> {}))
                .isEmpty();

        byte[] fromTheFuture = javac.bytesOf("app/A");
        fromTheFuture[7] = 120;
        assertThatThrownBy(() -> ClassRewriter.rewrite(fromTheFuture, NO_FACTS, (line, warning) -> {}))
                .isInstanceOf(RewriteException.class)
                .hasMessageContainingAll("version 120", "Upgrade");
    }

    @Test
    void withoutAnOutputDirectoryTheClassesBesideTheSourceAreRewritten() throws Exception {
        Javac javac = everyKindOfClass();
        javac.options.removeAll(List.of("-d", javac.classes.toString()));
        javac.compile();
        Files.move(dir.resolve("app"), javac.classes.resolve("app"));
        assertThat(javac.call("app.A")).isEqualTo(3);
    }

    @Test
    void aWrappedEnvironmentIsSeenThrough() throws Exception {
        Javac javac = everyKindOfClass();
        javac.processor = given(real ->
                proxy(ProcessingEnvironment.class, (self, method, arguments) -> method.invoke(real, arguments)));
        assertThat(javac.compile().call("app.A")).isEqualTo(3);
    }

    @Test
    void w7_anotherCompilerGetsAWarningAndThreads() throws Exception {
        Javac javac = everyKindOfClass();
        javac.processor = given(real -> {
            List<ProcessingEnvironment> hidden = List.of(real);
            return proxy(
                    ProcessingEnvironment.class, (self, method, arguments) -> method.invoke(hidden.get(0), arguments));
        });
        var messages = new DiagnosticCollector<JavaFileObject>();
        assertThat(javac.run(messages)).isTrue();
        assertThat(messages.getDiagnostics()).singleElement().asString().contains("only in javac");

        // In a JVM of its own, since the warning comes once in a process.
        Files.writeString(dir.resolve("Twice.java"), """
                public class Twice {
                    public static void main(String[] args) throws Exception {
                        System.out.println("shared: " + app.A.test() + app.A.test());
                    }
                }
                """);
        String path = Javac.LIBRARY + File.pathSeparator + javac.classes;
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                path,
                                "-d",
                                javac.classes.toString(),
                                dir.resolve("Twice.java").toString()))
                .isZero();
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-cp", path, "Twice")
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(process.inputReader().lines().collect(joining("\n")))
                    .contains("shared: 00")
                    .containsOnlyOnce("app.A is @Threadless but was compiled without await-compiler");
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void outputToMemoryGetsOneWarning() throws Exception {
        Javac javac = everyKindOfClass();
        javac.fileManager = files -> new ForwardingJavaFileManager<>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location place, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("memory:/" + name), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return OutputStream.nullOutputStream();
                    }
                };
            }

            @Override
            public FileObject getFileForOutput(Location place, String packageName, String name, FileObject sibling) {
                return getJavaFileForOutput(place, name, JavaFileObject.Kind.OTHER, sibling);
            }
        };
        var messages = new DiagnosticCollector<JavaFileObject>();
        assertThat(javac.run(messages)).isTrue();
        assertThat(messages.getDiagnostics()).singleElement().asString().contains("Compile to a directory");
    }

    @Test
    void aBodyThatCannotBeRewrittenFailsAtItsLineAndLeavesNoClass() throws Exception {
        Javac javac = new Javac(dir).source("A", """
                @Threadless class A {
                    class Fine { Object o = async(() -> 1); }
                    void m(Promise<String> p) {
                        async(() -> { long a = 1, b = 2; %s p.equals(a + b); }); // error: 64 KB
                    }
                }
                """.formatted("await(p);".repeat(2500)));
        assertThat(javac.compile().files()).isEmpty();
    }

    @Test
    void aMethodReferenceThatJavacMakesALambdaKeepsItsThread() throws Exception {
        Javac javac = new Javac(dir).source("A", """
                @Threadless public class A {
                    static String waits(Object... varargs) { Promise.sleep(java.time.Duration.ofMillis(1)).join(); return "ok"; }
                    public static Object test() throws Exception {
                        return run(
                                A::waits); // warning: keeps a thread
                    }
                }
                """);
        assertThat(javac.compile().call("A")).isEqualTo("ok");
    }

    @Test
    void onlyATypeThatTheJvmHidesCostsAHolder() throws Exception {
        String user = """
                package app; @Threadless public class %s {
                    static class Own {}
                    public static Object test() throws Exception {
                        return run(() -> {
                            var value = %s;
                            await(Promise.sleep(java.time.Duration.ofMillis(1)));
                            return Objects.hashCode(value) * 0;
                        });
                    }
                }
                """;
        Javac javac = new Javac(dir)
                .source("lib/Lib", """
                        package lib; public class Lib {
                            static class Hidden {}
                            protected static class Guarded {}
                            public static Hidden[] hidden() { return new Hidden[0]; }
                            public static Guarded[] guarded() { return new Guarded[0]; }
                        }
                        """)
                .source("app/Hidden", user.formatted("Hidden", "lib.Lib.hidden()"))
                .source("app/Guarded", user.formatted("Guarded", "lib.Lib.guarded()"))
                .source("app/Entry", user.formatted("Entry", "Map.entry(1, 2)"))
                .source("app/Mine", user.formatted("Mine", "new Own()"))
                .compile();
        assertThat(javac.files())
                .filteredOn(name -> name.contains("Holder"))
                .singleElement()
                .asString()
                .startsWith("Hidden$");
        for (String name : List.of("Hidden", "Guarded", "Entry", "Mine")) {
            assertThat(javac.call("app." + name)).isEqualTo(0);
        }
    }

    @Test
    void aTypeThatAnotherModuleDoesNotExportCostsAHolder() throws Exception {
        String user = """
                package app; @Threadless class %s {
                    Object o = async(() -> { var value = %s; await(Promise.resolve()); return Objects.hashCode(value); });
                }
                """;
        Javac javac = new Javac(dir)
                .source(
                        "src/lib/module-info",
                        "module lib { requires dev.thenable.promise; exports lib; exports lib.friends to app; }")
                .source("src/lib/lib/inner/Inner", "package lib.inner; public class Inner {}")
                .source("src/lib/lib/friends/Friend", "package lib.friends; public class Friend {}")
                .source("src/lib/lib/Lib", "package lib; public class Lib { public static lib.inner.Inner inner; }")
                .source("src/app/module-info", "module app { requires lib; requires dev.thenable.promise; }")
                .source("src/app/app/Closed", user.formatted("Closed", "lib.Lib.inner"))
                .source("src/app/app/Open", user.formatted("Open", "List.of(new lib.friends.Friend()).get(0)"));
        javac.options.set(javac.options.indexOf("-cp"), "--module-path");
        javac.options.addAll(List.of("--module-source-path", dir.resolve("src").toString()));
        assertThat(javac.compile().files())
                .filteredOn(name -> name.contains("Holder"))
                .singleElement()
                .asString()
                .startsWith("Closed$");
    }

    /** The processor, handed another environment than javac's. */
    private static Processor given(UnaryOperator<ProcessingEnvironment> wrap) {
        Processor real = new AwaitProcessor();
        return proxy(
                Processor.class,
                (self, method, arguments) -> method.getName().equals("init")
                        ? method.invoke(real, wrap.apply((ProcessingEnvironment) arguments[0]))
                        : method.invoke(real, arguments));
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(ProcessorTest.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
