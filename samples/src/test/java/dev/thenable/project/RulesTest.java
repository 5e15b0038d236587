package dev.thenable.project;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RulesTest {
    @Test
    void everyNumberedRuleHasATestNamedForIt() throws IOException {
        List<String> rules = matches("(?m)^\\*\\*([A-Z]\\d+)\\.\\*\\* ", Library.PROJECT.resolve("docs/rules.md"));
        List<String> cited = new ArrayList<>();
        for (String module : List.of("event-loop", "promise-core", "test-kit", "fs-adapters", "await-compiler")) {
            try (Stream<Path> files = Files.walk(Library.PROJECT.resolve(module).resolve("src/test/java"))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    matches("void ((?:[a-z]\\d+_)+)", file)
                            .forEach(prefix -> cited.addAll(
                                    List.of(prefix.toUpperCase(Locale.ROOT).split("_"))));
                }
            }
        }

        assertThat(rules).isNotEmpty().isSubsetOf(cited);
    }

    private static List<String> matches(String regex, Path file) throws IOException {
        return Pattern.compile(regex)
                .matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
