package dev.thenable.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles and runs every Java block of the manual. What it prints must be what its "// prints" comments say. A block
 * after {@code <!-- from: path -->} must instead be an excerpt of that file, whose own tests run it. A block
 * with a public class is a whole program, which is compiled as it stands.
 */
class DocsTest {
    private static final Pattern BLOCK =
            Pattern.compile("(?:<!-- from: (?<from>\\S+) -->\\s*```\\w+|```java)\\R(?<code>.*?)```", Pattern.DOTALL);
    private static final Pattern PRINTS = Pattern.compile("// prints (.*)");
    private static final Pattern PUBLIC_CLASS = Pattern.compile("(?m)^public class (\\w+)");
    private static final String PROGRAM = """
            public class %s extends Example { @Override public void main() throws Throwable {
            %s
            }}
            """;

    private record Block(
            String className,
            String place,
            String code,
            @Nullable String from) {
        Optional<String> mainClass() {
            return PUBLIC_CLASS
                    .matcher(code)
                    .results()
                    .map(found -> found.group(1))
                    .findFirst();
        }
    }

    @TempDir
    Path dir;

    @TestFactory
    Stream<DynamicTest> everyExampleRunsAndPrintsWhatItSays() throws Exception {
        List<Block> blocks =
                readBlocks().stream().filter(block -> block.from == null).toList();
        assertThat(blocks).hasSizeGreaterThan(5);
        compile(blocks);
        return blocks.stream()
                .map(block -> dynamicTest(
                        block.place,
                        () -> assertThat(run(block).lines())
                                .containsExactlyElementsOf(PRINTS.matcher(block.code)
                                        .results()
                                        .map(each -> each.group(1))
                                        .toList())));
    }

    @TestFactory
    Stream<DynamicTest> everyExcerptIsInItsFile() throws IOException {
        List<Block> excerpts =
                readBlocks().stream().filter(block -> block.from != null).toList();
        assertThat(excerpts).isNotEmpty();
        return excerpts.stream()
                .map(block -> dynamicTest(block.place, () -> {
                    assertThat(block.code).isNotBlank();
                    assertThat(unindented(Files.readString(Manual.PROJECT.resolve(block.from))))
                            .as("%s, quoted at %s", block.from, block.place)
                            .containsSequence(unindented(block.code));
                }));
    }

    private static List<String> unindented(String code) {
        return code.lines().map(String::strip).toList();
    }

    private static List<Block> readBlocks() throws IOException {
        List<Block> blocks = new ArrayList<>();
        for (Path page : Manual.pages()) {
            String text = Files.readString(page);
            for (Matcher block = BLOCK.matcher(text); block.find(); ) {
                long line = text.substring(0, block.start("code")).lines().count();
                String name = page.getFileName().toString();
                blocks.add(new Block(
                        name.replaceAll("\\W", "_") + line,
                        name + ":" + line,
                        block.group("code"),
                        block.group("from")));
            }
        }
        return blocks;
    }

    private void compile(List<Block> blocks) throws IOException {
        var compiler = new ExampleCompiler(dir);
        for (Block block : blocks) {
            Optional<String> mainClass = block.mainClass();
            if (mainClass.isPresent()) {
                compiler.addAsItIs(mainClass.get(), block.code);
            } else {
                compiler.add(block.className, PROGRAM.formatted(block.className, block.code));
            }
        }
        assertThat(compiler.errors()).isEmpty();
    }

    private String run(Block block) throws Exception {
        var printed = new ByteArrayOutputStream();
        PrintStream original = System.out;
        System.setOut(new PrintStream(printed, true, UTF_8));
        try (var loader =
                new URLClassLoader(new URL[] {dir.toUri().toURL()}, getClass().getClassLoader())) {
            Optional<String> mainClass = block.mainClass();
            if (mainClass.isPresent()) {
                loader.loadClass(mainClass.get())
                        .getMethod("main", String[].class)
                        .invoke(null, (Object) new String[0]);
            } else {
                Example example = loader.loadClass("dev.thenable.docs." + block.className)
                        .asSubclass(Example.class)
                        .getConstructor()
                        .newInstance();
                example.runIn(Files.createDirectory(dir.resolve(block.className)));
            }
        } finally {
            System.setOut(original);
        }
        return printed.toString(UTF_8);
    }
}
