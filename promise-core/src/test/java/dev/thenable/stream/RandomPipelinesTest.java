package dev.thenable.stream;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Random pipelines against list models. A failure names its seed: repeat it with {@code new RandomRun(seed).check()}. */
class RandomPipelinesTest {
    @Test
    void s1_s4_randomPipelinesLoseNothingAndReleaseEachSourceOnce() {
        checkSeeds(0, 1_000);
    }

    @Test
    @Tag("slow")
    @Timeout(value = 10, unit = MINUTES)
    void s1_s4_soDoManyMore() {
        checkSeeds(1_000, 50_000);
    }

    private static void checkSeeds(int first, int count) {
        Set<String> endings = new HashSet<>();
        for (int seed = first; seed < first + count; seed++) {
            endings.add(new RandomRun(seed).check());
        }
        assertThat(endings).containsExactlyInAnyOrder("END", "FAILURE", "CANCEL", "CLOSE", "CLOSE_ASYNC", "CLOSE_LOOP");
    }
}
