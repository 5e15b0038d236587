package dev.thenable.loop;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.testing.ChildJvm;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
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

    @Test
    void e6_aWaitForWhichNoSelectorOpensThrowsAndALaterOneWorks() throws Exception {
        assertThat(ChildJvm.runWithDescriptors(200, NoSelector.class, ofSeconds(30)))
                .containsSubsequence("Could not open a selector", "waits left: 0", "ready");
    }

    static final class NoSelector {
        public static void main(String[] args) throws Exception {
            Pipe pipe = Pipe.open();
            pipe.sink().configureBlocking(false);
            try (EventLoop first = Starved.restingLoop()) {
                waitFor(pipe, first).join(); // loads the classes
            }
            try (EventLoop loop = Starved.restingLoop()) {
                List<FileInputStream> all = Starved.takeAllDescriptors();
                String refusal = waitFor(pipe, loop).join();
                for (FileInputStream each : all) {
                    each.close();
                }
                System.out.println(refusal + "\nwaits left: " + loop.stats().channelWaits());
                System.out.println(waitFor(pipe, loop).join());
            }
        }

        private static CompletableFuture<String> waitFor(Pipe pipe, EventLoop loop) {
            var outcome = new CompletableFuture<String>();
            loop.execute(() -> {
                try {
                    loop.whenReady(pipe.sink(), SelectionKey.OP_WRITE, () -> outcome.complete("ready"));
                } catch (UncheckedIOException refused) {
                    outcome.complete(refused.getMessage());
                }
            });
            return outcome;
        }
    }

    static final class Starved {
        public static void main(String[] args) throws Exception {
            try (EventLoop loop = restingLoop()) {
                List<FileInputStream> all = takeAllDescriptors();
                failOn(loop, "first");
                for (FileInputStream each : all) {
                    each.close();
                }
                failOn(loop, "second");
            }
        }

        /** A loop's thread loads classes until it first rests, and here each is a file to open. */
        private static EventLoop restingLoop() {
            EventLoop loop = EventLoop.builder().stallThreshold(ofHours(1)).build();
            Thread thread =
                    CompletableFuture.supplyAsync(Thread::currentThread, loop).join();
            while (thread.getState() != Thread.State.WAITING) {
                Thread.onSpinWait();
            }
            return loop;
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
