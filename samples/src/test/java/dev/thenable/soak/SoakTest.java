package dev.thenable.soak;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Two seconds by default, ten minutes under {@code -Psoak}. {@code -Dsoak.seconds} and {@code -Dsoak.seed} override. */
@EnabledOnOs({OS.LINUX, OS.MAC}) // elsewhere the JVM doesn't count descriptors
class SoakTest {
    private static final long SHORT_RUN_SECONDS = 2;

    @Test
    @Timeout(value = 7, unit = TimeUnit.DAYS) // the child has a limit of its own, which follows soak.seconds
    void c4_underMixedLoadEverythingSettlesOnceAndNothingLeaks(@TempDir Path dir) throws Exception {
        long seconds = Long.getLong("soak.seconds", SHORT_RUN_SECONDS);
        // The short run is over before the optimising compiler pays.
        String compilers = "-XX:TieredStopAtLevel=" + (seconds <= SHORT_RUN_SECONDS ? 1 : 4);
        String output = ChildJvm.run(
                Soak.class,
                List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError", compilers),
                ofSeconds(seconds).plus(Ledger.PATIENCE.multipliedBy(3)),
                dir.toString(),
                Long.toString(seconds),
                System.getProperty("soak.seed", "1"));
        System.out.print(output);
        assertThat(output).contains("soak passed");
    }
}
