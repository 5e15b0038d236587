package dev.thenable.samples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

class MillionTest {
    @Test
    void everyGeneratorKeepsItsCountAndIsReleased() {
        Run run = Run.piped("million", "--generators", 200);
        assertThat(run.exitCode()).isZero();
        assertThat(run.lines())
                .hasSize(3)
                .startsWith("200 generators alive")
                .endsWith("0 generators alive after closing");
        assertThat(run.lines().get(1)).matches("2,000 resumes in .* s, 0 wrong");
    }

    @Test
    @EnabledForJreRange(max = JRE.JAVA_20)
    void withoutVirtualThreadsItSaysWhatItNeedsAndRunsFewer() {
        assertThat(Run.piped("million").lines())
                .startsWith(
                        "1,000,000 generators need the virtual threads of Java 21. Running 1,000 instead.",
                        "1,000 generators alive");
    }

    @Test
    void aSenselessSizeIsRefused() {
        assertThat(Run.piped("million", "--generators", 0).err()).contains("--generators is 0");
    }
}
