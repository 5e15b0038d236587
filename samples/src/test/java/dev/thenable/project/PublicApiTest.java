package dev.thenable.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Programs depend on every public name, so any change to them must show in a diff of docs/api.txt. */
class PublicApiTest {
    @Test
    void theListingIsCurrent() throws IOException {
        List<String> actual = Library.CLASSES.stream()
                .filter(type -> !type.getPackageName().contains(".internal")
                        && !type.getName().endsWith("-info"))
                .sorted(Comparator.comparing(JavaClass::getName))
                .<Class<?>>map(JavaClass::reflect)
                .filter(PublicApiTest::isVisible)
                .flatMap(PublicApiTest::describe)
                .toList();
        Files.write(Path.of("target", "api.txt"), actual);

        assertThat(actual)
                .as("The public API has changed. If it has only grown, copy samples/target/api.txt to docs/api.txt")
                .containsExactlyElementsOf(Files.readAllLines(Library.PROJECT.resolve("docs/api.txt")));
    }

    private static boolean isVisible(Class<?> type) {
        return isVisible(type.getModifiers())
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private static Stream<String> describe(Class<?> type) {
        // Only newer JDKs print "sealed" themselves.
        String header = (type.isSealed() ? "sealed " : "")
                + type.toGenericString().replace("sealed ", "")
                + Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                        .filter(parent -> parent != Object.class)
                        .map(Type::getTypeName)
                        .map(name -> " : " + name)
                        .collect(Collectors.joining());
        Stream<String> members = Stream.<Member[]>of(
                        type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
                .flatMap(Arrays::stream)
                .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
                .sorted(Comparator.comparing(Member::getName).thenComparing(PublicApiTest::signature))
                .map(member ->
                        "    " + signature(member).replace(type.getName() + "." + member.getName(), member.getName()));
        return Stream.concat(Stream.of(header), members).map(line -> line.replaceAll("java\\.lang\\.(?=[A-Z])", ""));
    }

    private static String signature(Member member) {
        return member instanceof Executable code ? code.toGenericString() : ((Field) member).toGenericString();
    }
}
