package dev.thenable.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Public Javadoc stands alone: its examples compile, and it says each guarantee in words. An example is a run of
 * statements, or, if it starts with a modifier or an annotation, the members of a class.
 */
class JavadocTest {
    private static final List<String> MODULES = List.of("event-loop", "promise-core", "fs-adapters", "test-kit");
    private static final Pattern IO_PACKAGE = Pattern.compile("dev\\.thenable\\.(loop|stream|fs|io|net|process)");
    private static final Pattern EXAMPLE = Pattern.compile("<pre>\\s*\\{@code\\s(.*?)}\\s*</pre>", Pattern.DOTALL);
    private static final Pattern MEMBERS = Pattern.compile("\\s*(@|(public|protected|private|static) )");
    private static final Pattern RULE_CODE = Pattern.compile("\\b[TOECAWHBSNDKLP][1-9]\\d?\\b");
    private static final String IMPORTS = """
            import static dev.thenable.test.PromiseAssertions.*;
            import static java.nio.charset.StandardCharsets.*;
            import static java.nio.file.StandardOpenOption.*;
            import static java.nio.file.StandardWatchEventKinds.*;
            import static org.assertj.core.api.Assertions.assertThat;
            import static org.junit.jupiter.api.Assertions.*;
            import dev.thenable.promise.runtime.*;
            import java.math.*;
            import java.net.http.*;
            import java.net.http.HttpResponse.BodyHandlers;
            import java.sql.Connection;
            import java.time.*;
            import java.util.concurrent.atomic.*;
            import java.util.function.*;
            import javax.swing.SwingUtilities;
            import org.junit.jupiter.api.*;
            import org.junit.jupiter.api.extension.*;
            """;

    private static final List<PublicJavadoc> comments = new ArrayList<>();

    @BeforeAll
    static void readComments() throws IOException {
        for (String name : MODULES) {
            comments.addAll(PublicJavadoc.of(Path.of("..", name)));
        }
    }

    @Test
    void everyExampleCompiles(@TempDir Path dir) throws IOException {
        var compiler = new ExampleCompiler(dir);
        int count = 0;
        for (PublicJavadoc comment : comments) {
            for (Matcher example = EXAMPLE.matcher(comment.text()); example.find(); ) {
                String className = comment.place().replaceAll("\\W", "_") + "_" + count++;
                compiler.add(className, source(className, comment.packageName(), example.group(1)));
            }
        }
        assertThat(count).isGreaterThan(50);
        assertThat(compiler.errors()).isEmpty();
    }

    @Test
    void noGuaranteeIsABareRuleCode() {
        assertThat(comments).isNotEmpty();
        assertThat(comments.stream()
                        .flatMap(comment -> RULE_CODE
                                .matcher(comment.text())
                                .results()
                                .map(code -> code.group() + " above " + comment.place())))
                .isEmpty();
    }

    private static String source(String className, String packageName, String code) {
        Class<?> names = IO_PACKAGE.matcher(packageName).matches() ? JavadocIoNames.class : JavadocNames.class;
        String members =
                MEMBERS.matcher(code).lookingAt() ? code : "void example() throws Throwable {\n" + code + "\n}";
        return "%simport %s.*;\nabstract class %s extends %s {\n%s\n}\n"
                .formatted(IMPORTS, packageName, className, names.getSimpleName(), members);
    }
}
