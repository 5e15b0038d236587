package dev.thenable.loop;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.ChildJvm;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

@DisabledOnOs(OS.WINDOWS)
class DescriptorLimitsTest {
    @Test
    void e3_aFirstReportWithoutDescriptorsIsPrintedAndLaterOnesAreLogged() throws Exception {
        assertThat(ChildJvm.runWithDescriptors(200, Starved.class, ofSeconds(30)))
                .containsSubsequence("IllegalStateException: first", "SEVERE", "IllegalStateException: second");
    }

    static final class Starved {
        public static void main(String[] args) throws Exception {
            try (EventLoop loop = EventLoop.builder().stallThreshold(ofHours(1)).build()) {
                // Its thread loads classes until it first rests, and here each is a file to open.
                Thread thread = CompletableFuture.supplyAsync(Thread::currentThread, loop)
                        .join();
                while (thread.getState() != Thread.State.WAITING) {
                    Thread.onSpinWait();
                }
                List<FileInputStream> all = takeAllDescriptors();
                failOn(loop, "first");
                for (FileInputStream each : all) {
                    each.close();
                }
                failOn(loop, "second");
            }
        }

        private static List<FileInputStream> takeAllDescriptors() {
            List<FileInputStream> taken = new ArrayList<>();
            try {
                while (true) {
                    taken.add(new FileInputStream("/dev/null"));
                }
            } catch (IOException noneLeft) {
                return taken;
            }
        }

        private static void failOn(EventLoop loop, String message) throws InterruptedException {
            var reported = new CountDownLatch(1);
            loop.execute(() -> {
                throw new IllegalStateException(message);
            });
            loop.execute(reported::countDown);
            reported.await();
        }
    }
}
