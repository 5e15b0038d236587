package dev.thenable.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LoopExtensionTest {
    @Test
    void failsATestThatLeavesATimerOrAReport() throws Exception {
        LoopExtension careless = LoopExtension.realTime();
        careless.beforeEach(null);
        careless.loop().setTimeout(Duration.ofDays(1), () -> {});
        careless.loop().execute(() -> {
            throw new IllegalStateException("nobody took this");
        });

        assertThatThrownBy(() -> careless.verifyAndClose(3))
                .hasMessageContainingAll("leftover timers", "nobody took this");
    }
}
