package dev.thenable.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.ILine;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.data.SessionInfoStore;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.LoggerRuntime;
import org.jacoco.core.runtime.RuntimeData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;

/** Lines, local variables and coverage stay the user's (W6). */
class ToolingTest {
    private static final String BRANCHES = """
            @Threadless public class A {
                public static Object test() throws Exception {
                    return run(() -> {
                        long sum = 0;
                        for (int i = 0; i < 3; i++) {
                            String text = await(Promise.sleep(java.time.Duration.ofMillis(1)).map(x -> "a"));
                            if (text.isEmpty()) {
                                sum -= await(Promise.resolve(1));
                            }
                            sum += await(Promise.resolve(i));
                        }
                        for (int item : AsyncStream.from(List.of(1, 2)).awaitEach()) {
                            sum += item;
                        }
                        return sum;
                    });
                }
            }
            """;

    @TempDir
    Path dir;

    @Test
    void w6_stackTracesAndDumpsShowTheUsersLine() throws Exception {
        Javac javac = new Javac(dir).source("A", """
                @Threadless public class A {
                    public static Object test() throws Exception {
                        return run(() -> {
                            Promise<Void> parked = async(() -> {
                                await(Promise.sleep(java.time.Duration.ofMillis(1)));
                                await(Promise.sleep(java.time.Duration.ofDays(1)));
                            });
                            await(Promise.sleep(java.time.Duration.ofMillis(2)));
                            String dump = dev.thenable.loop.EventLoop.current().dump();
                            parked.cancel();
                            return List.of(dump, new Error().getStackTrace()[0].toString());
                        });
                    }
                }
                """);
        List<?> seen = (List<?>) javac.compile().call("A");
        assertThat(seen.get(0)).asString().contains("(A.java:6)").doesNotContain("(A.java:5)");
        assertThat(seen.get(1)).asString().contains("A.lambda$test$").endsWith("(A.java:11)");
    }

    @Test
    void w6_localVariablesAndCoverageAreAsWithoutRewriting() throws Exception {
        Javac plain = new Javac(dir.resolve("plain"))
                .source("A", BRANCHES)
                .withoutRewriting()
                .compile();
        Javac rewritten =
                new Javac(dir.resolve("rewritten")).source("A", BRANCHES).compile();
        assertThat(rewritten.bytesOf("A")).isNotEqualTo(plain.bytesOf("A"));

        assertThat(variablesOf(rewritten))
                .contains("sum J", "text Ljava/lang/String;")
                .containsAll(variablesOf(plain));
        IClassCoverage measured = coverageOf(rewritten);
        IClassCoverage asWritten = coverageOf(plain);
        assertThat(measured.getLineCounter()).isEqualTo(asWritten.getLineCounter());
        assertThat(measured.getMethodCounter()).isEqualTo(asWritten.getMethodCounter());
        assertThat(asWritten.getBranchCounter().getTotalCount()).isEqualTo(6);
        assertThat(asWritten.getBranchCounter().getMissedCount()).isOne();
        assertThat(linesOf(measured))
                .contains("7: partly, 1 of 2 branches", "8: not, 0 of 0 branches")
                .containsExactlyElementsOf(linesOf(asWritten));
    }

    @Test
    void w6_aClassOfANewerFormatIsRefusedBeforeItsBodyRuns() throws Exception {
        Javac javac = new Javac(dir).source("A", """
                @Threadless public class A {
                    static int ran;
                    static String attempt(Callable<Promise<?>> start) {
                        try {
                            return "ran " + start.call().join();
                        } catch (Throwable error) {
                            return ran + " " + error;
                        }
                    }
                    public static Object test() {
                        return List.of(
                                attempt(() -> async(() -> ran++)),
                                attempt(() -> async(() -> { ran++; })),
                                attempt(() -> scope(tasks -> ran++)),
                                attempt(() -> runScope(tasks -> { ran++; })),
                                attempt(() -> AsyncStream.generate(out -> { ran++; }).toList()));
                    }
                }
                """);
        ClassNode type = new ClassNode();
        new ClassReader(javac.compile().bytesOf("A")).accept(type, 0);
        type.visibleAnnotations.stream()
                .filter(annotation -> annotation.desc.endsWith("/Rewritten;"))
                .forEach(annotation -> annotation.values.set(1, 99));
        ClassWriter writer = new ClassWriter(0);
        type.accept(writer);
        Files.write(javac.classes.resolve("A.class"), writer.toByteArray());

        assertThat((List<?>) javac.call("A"))
                .hasSize(5)
                .allSatisfy(error -> assertThat(error)
                        .asString()
                        .startsWith("0 java.lang.UnsupportedClassVersionError: A was rewritten")
                        .contains("format 99", "Upgrade promise-core"));
    }

    private static List<String> variablesOf(Javac javac) throws IOException {
        ClassNode type = new ClassNode();
        new ClassReader(javac.bytesOf("A")).accept(type, 0);
        return type.methods.stream()
                .filter(method -> method.localVariables != null)
                .flatMap(method -> method.localVariables.stream())
                .map(variable -> variable.name + " " + variable.desc)
                .toList();
    }

    private static IClassCoverage coverageOf(Javac javac) throws Exception {
        byte[] original = javac.bytesOf("A");
        var runtime = new LoggerRuntime();
        var data = new RuntimeData();
        var executed = new ExecutionDataStore();
        Files.write(javac.classes.resolve("A.class"), new Instrumenter(runtime).instrument(original, "A"));
        runtime.startup(data);
        try {
            assertThat(javac.call("A")).isEqualTo(6L);
            data.collect(executed, new SessionInfoStore(), false);
        } finally {
            runtime.shutdown();
        }
        var coverage = new CoverageBuilder();
        new Analyzer(executed, coverage).analyzeClass(original, "A");
        return coverage.getClasses().iterator().next();
    }

    private static List<String> linesOf(IClassCoverage type) {
        return IntStream.rangeClosed(type.getFirstLine(), type.getLastLine())
                .mapToObj(number -> number + ": " + describe(type.getLine(number)))
                .toList();
    }

    private static String describe(ILine line) {
        return List.of("empty", "not", "fully", "partly").get(line.getStatus()) + ", "
                + line.getBranchCounter().getCoveredCount() + " of "
                + line.getBranchCounter().getTotalCount() + " branches";
    }
}
