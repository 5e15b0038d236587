package dev.thenable.compiler.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.promise.Promise;
import dev.thenable.promise.runtime.Rewritten;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs class files that an earlier compiler wrote. They are never regenerated. */
class StoredFormatTest {
    @Test
    void w6_classesOfFormat1StillRunWithoutThreads() throws Exception {
        URL[] folder = {getClass().getResource("/format-1/")};
        try (URLClassLoader loader = new URLClassLoader(folder, getClass().getClassLoader())) {
            Class<?> stored = loader.loadClass("Stored");

            Object log = Witness.run(() -> (Promise<?>) stored.getMethod("main").invoke(null));

            assertThat(stored.getAnnotation(Rewritten.class).value()).isEqualTo(1);
            assertThat(log)
                    .isEqualTo(List.of(
                            "variables [-1, -9223372036854775808, 1.5, -0.25, a, b, c, 7, Pair[left=ax, right=2]] null",
                            "await lost",
                            "join lost",
                            "item 1",
                            "item 2",
                            "scope fork",
                            "dumped true",
                            "cancelled"));
        }
    }
}
