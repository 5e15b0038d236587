package dev.thenable.compiler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RewriteCheckTest {
    @TempDir
    Path dir;

    private Javac project() throws IOException {
        return new Javac(dir)
                .source("app/Marked", "package app; @Threadless class Marked { class Inner {} }")
                .source("app/Mentions", "package app; class Mentions { Threadless annotation; }");
    }

    @Test
    void w7_itRefusesAndDeletesOnlyTheClassesThatWereMissed() throws IOException {
        Path classes = project().withoutRewriting().compile().classes;

        assertThatThrownBy(() -> RewriteCheck.main(new String[] {classes.toString()}))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("Marked.class", "build again", "<annotationProcessors>")
                .hasMessageNotContaining("Mentions");
        assertThat(classes.resolve("app/Marked.class")).doesNotExist();
        assertThat(classes.resolve("app/Mentions.class")).exists();
    }

    @Test
    void w7_rewrittenClassesAndAModuleWithNonePass() throws IOException {
        Path classes = project().compile().classes;

        RewriteCheck.main(
                new String[] {classes.toString(), dir.resolve("absent").toString()});

        assertThat(classes.resolve("app/Marked.class")).exists();
    }

    @Test
    void aCheckOfNothingIsRefused() {
        assertThatThrownBy(() -> RewriteCheck.main(new String[0])).hasMessageContaining("target/classes");
    }
}
