package dev.thenable.threadless;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.runtime.Frame;
import dev.thenable.promise.runtime.Rewritten;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Guards this run, in which the shared tests would pass on threads too and prove nothing. */
@Tag("threadless")
class RewrittenTest {
    static List<String> markedSources() throws IOException {
        List<String> names = new ArrayList<>();
        Path root = Path.of("../promise-core/src/test/java");
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".java")).toList()) {
                if (Files.readAllLines(file).contains("@Threadless")) {
                    names.add(root.relativize(file)
                            .toString()
                            .replace(".java", "")
                            .replace(File.separatorChar, '.'));
                }
            }
        }
        return names;
    }

    /** A class that is not found needs a line among the {@code testIncludes} of this module's pom. */
    @ParameterizedTest
    @MethodSource("markedSources")
    void w1_everyMarkedTestOfPromiseCoreIsInThisRunAndHasStateMachines(String name) throws Exception {
        Class<?> type = Class.forName(name);

        assertThat(type).hasAnnotation(Rewritten.class);
        assertThat(Stream.of(type.getNestMembers()).flatMap(member -> Stream.of(member.getDeclaredMethods())))
                .anyMatch(method -> Arrays.asList(method.getParameterTypes()).contains(Frame.class));
    }
}
