package dev.thenable.compiler;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.ClassNode;

/** Generated code grows in line with the source (W8). */
class CodeSizeTest {
    @TempDir
    Path dir;

    /** Each part of the body is repeated for every local. A # is its number, and a ~ counts down. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -g      | 100 |                   | String v# = await(text);  | sum += v#.length();
            -g:none | 100 |                   | String v# = await(text);  | sum += v#.length();
            -g      | 100 |                   | int v# = await(number);   | sum += v#;
            -g      | 100 |                   | long v# = await(number);  | sum += v#;
            -g      | 100 | String v#;        | v~ = await(text);         | sum += v#.length();
            -g:none | 50  |                   | String v# = await(text);  | await(text); sum += v#.length();
            -g      | 50  | String v# = null; | v# = await(text);         | sum += v#.length();
            """)
    void w8_aBodyWithManyAwaitedLocalsIsSmallEnoughToBeCompiled(
            String debug, int locals, String declare, String assign, String use) throws Exception {
        Javac javac = new Javac(dir)
                .source("A", """
                @Threadless public class A {
                    public static Object test() throws Exception {
                        Promise<String> text = Promise.resolve("a");
                        Promise<Integer> number = Promise.resolve(1);
                        return run(() -> await(async(() -> { %s %s int sum = 0; %s return sum; })));
                    }
                }
                """.formatted(repeat(declare, locals), repeat(assign, locals), repeat(use, locals)));
        javac.options.set(0, debug);

        assertThat(javac.compile().call("A")).isEqualTo(locals);
        assertThat(largestMethod(javac)).isLessThan(8000);
    }

    @Test
    void w8_aBodyThatOnlyRewritingMakesTooLargeGetsAWarning() throws Exception {
        String waits = "await(p);".repeat(300);
        new Javac(dir)
                .source("A", """
                @Threadless public class A {
                    Promise<?> warned(Promise<?> p) {
                        return async(() -> { %1$s }); // warning: HotSpot compiles no method of over 8000
                    }
                    @SuppressWarnings("thenable") Promise<?> silenced(Promise<?> p) {
                        return async(() -> { %1$s });
                    }
                    Promise<?> tooLargeAsWritten(Promise<?> p) {
                        return async(() -> { await(p); %2$s });
                    }
                    Promise<?> splitAsAdvised(Promise<?> p) {
                        return async(() -> { await(half(p)); %3$s });
                    }
                    Promise<?> half(Promise<?> p) {
                        return async(() -> { %3$s });
                    }
                }
                """.formatted(waits, "p.hashCode();".repeat(1500), "await(p);".repeat(150)))
                .compile();
    }

    @ParameterizedTest
    @CsvSource({"-g, 0", "-g, 30", "-g:none, 0", "-g:none, 30"})
    void aSuspendedBodyLetsGoOfADeadLocal(String debug, int others) throws Exception {
        Javac javac = new Javac(dir)
                .source("A", """
                @Threadless public class A {
                    static java.lang.ref.WeakReference<Object> weak;
                    public static Object test() throws Exception {
                        Promise<String> text = Promise.resolve("a");
                        return run(() -> {
                            %s
                            {
                                Object big = new Object();
                                await(Promise.sleep(java.time.Duration.ofMillis(1)));
                                weak = new java.lang.ref.WeakReference<>(big);
                            }
                            boolean collected = await(Promise.sleep(java.time.Duration.ofMillis(1)).map(unused -> {
                                System.gc();
                                return weak.refersTo(null);
                            }));
                            return List.of(collected, "" %s);
                        });
                    }
                }
                """.formatted(repeat("String v# = await(text);", others), repeat("+ v#", others)));
        javac.options.set(0, debug);

        assertThat(javac.compile().call("A")).isEqualTo(List.of(true, "a".repeat(others)));
    }

    private static String repeat(String code, int count) {
        return IntStream.range(0, code == null ? 0 : count)
                .mapToObj(i -> code.replace("#", "" + i).replace("~", "" + (count - 1 - i)))
                .collect(joining(" "));
    }

    /** Counts each constant at its shortest. The exact size is what the warning goes by, and there was none. */
    private static int largestMethod(Javac javac) throws IOException {
        ClassNode type = new ClassNode();
        new ClassReader(javac.bytesOf("A")).accept(type, 0);
        return type.methods.stream()
                .mapToInt(method -> {
                    CodeSizeEvaluator size = new CodeSizeEvaluator(null);
                    method.accept(size);
                    return size.getMinSize();
                })
                .max()
                .orElseThrow();
    }
}
