package dev.thenable.samples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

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
    void moreGeneratorsLiveThanJava17HasThreadsFor() {
        assertThat(Run.piped("million", "--generators", 20_000).lines())
                .startsWith("20,000 generators alive")
                .endsWith("0 generators alive after closing");
    }

    @Test
    @Tag("slow")
    void byDefaultAMillionAreResumedTenMillionTimes() {
        Run run = Run.piped("million");
        assertThat(run.lines()).startsWith("1,000,000 generators alive").endsWith("0 generators alive after closing");
        assertThat(run.lines().get(1)).matches("10,000,000 resumes in .* s, 0 wrong");
    }

    @Test
    void aSenselessSizeIsRefused() {
        assertThat(Run.piped("million", "--generators", 0).err()).contains("--generators is 0");
    }
}
