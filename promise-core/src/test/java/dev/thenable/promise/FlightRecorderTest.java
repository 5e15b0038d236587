package dev.thenable.promise;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.EventLoop;
import dev.thenable.loop.LoopStalledException;
import dev.thenable.testing.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightRecorderTest extends MeterFixture {
    /** In a JVM of its own, since a recorder never goes away, and the other tests are to run without one. */
    @Test
    void d4_aRecordingThatStartsLaterHasEachEventOfBothKindsOfLoop(@TempDir Path dir) throws Exception {
        Path file = dir.resolve("loops.jfr");
        String log = ChildJvm.run(Recorded.class, List.of("-verbose:class"), ofSeconds(50), file.toString());

        assertThat(log.substring(0, log.indexOf("recording starts")).lines())
                .filteredOn(line -> line.contains("jdk.jfr.") || line.contains(".internal.jfr."))
                .isNotEmpty()
                .allMatch(line -> line.contains(" jdk.jfr.FlightRecorder ") || line.contains(".jfr.Events "));
        List<RecordedEvent> all = RecordingFile.readAllEvents(file);
        for (Kind kind : Kind.values()) {
            assertThat(events(all, kind, "Stall")).anySatisfy(event -> {
                assertThat(event.getString("stack")).contains("waitAtGate");
                assertThat(event.getDuration("heldFor")).isEqualTo(ofMillis(100));
                assertThat(event.getThread("holder").getJavaName()).startsWith(kind == Kind.OWN ? "OWN" : "pool-");
            });
            assertThat(events(all, kind, "LongTurn"))
                    .allSatisfy(event -> assertThat(event.getDuration()).isGreaterThanOrEqualTo(ofMillis(19)))
                    .anySatisfy(event -> {
                        assertThat(event.getDuration()).isGreaterThan(ofMillis(100));
                        assertThat(event.getLong("tasks")).isPositive();
                    });
            assertThat(events(all, kind, "Report")).anySatisfy(event -> {
                assertThat(event.getClass("errorClass").getName()).isEqualTo(IllegalStateException.class.getName());
                assertThat(event.getString("message")).isEqualTo("broken");
                assertThat(event.getString("stack")).contains("FlightRecorderTest");
            });
            assertThat(events(all, kind, "Timeout"))
                    .extracting(event -> event.getDuration("limit"))
                    .containsExactly(ofMillis(3));
            assertThat(events(all, kind, "SlowWork"))
                    .allSatisfy(
                            event -> assertThat(event.getString("startedAt")).contains("FlightRecorderTest.java:"))
                    .extracting(event -> event.getString("kind"))
                    .containsExactlyInAnyOrder("blocking", "compute");
        }
    }

    @Test
    void d4_allOfItRunsWithoutTheModule() throws Exception {
        String log = ChildJvm.run(Recorded.class, List.of("--limit-modules", "java.se"), ofSeconds(50));

        assertThat(log).contains("has jdk.jfr: false");
    }

    private static List<RecordedEvent> events(List<RecordedEvent> all, Kind kind, String name) {
        return all.stream()
                .filter(event -> event.getEventType().getName().equals("dev.thenable." + name))
                .filter(event -> event.getString("loop").equals(kind.name()))
                .toList();
    }

    /** Causes each event, and then does so again in a recording if it is given a file for that. */
    static final class Recorded {
        private static final Queue<Throwable> reports = new ConcurrentLinkedQueue<>();

        private Recorded() {}

        public static void main(String[] args) throws Exception {
            var fixture = new MeterFixture() {};
            try {
                List<EventLoop> loops = List.of(start(fixture, Kind.OWN), start(fixture, Kind.HOSTED));
                loops.forEach(Recorded::causeEachEvent);
                System.out.println("has jdk.jfr: "
                        + ModuleLayer.boot().findModule("jdk.jfr").isPresent());
                if (args.length > 0) {
                    System.out.println("recording starts");
                    Recorder.record(Path.of(args[0]), () -> {
                        loops.forEach(Recorded::causeEachEvent);
                        fixture.closeLoops();
                    });
                }
            } finally {
                fixture.closeLoops();
            }
        }

        private static EventLoop start(MeterFixture fixture, Kind kind) {
            EventLoop loop =
                    fixture.start(kind, EventLoop.builder().name(kind.name()).stallThreshold(ofMillis(100)));
            loop.setErrorHandler(reports::add);
            return loop;
        }

        private static void causeEachEvent(EventLoop loop) {
            var gate = new CompletableFuture<Void>();
            Promise<?> work = Promise.startOn(loop, () -> {
                Promise<?> blocking = Promise.blocking(() -> waitAtGate(gate));
                Promise<?> compute = Promise.compute(() -> waitAtGate(gate));
                return blocking.then(done -> compute);
            });
            eventually(() -> stallOnce(loop));
            gate.complete(null);
            work.join();
            loop.execute(() -> {
                throw new IllegalStateException("broken");
            });
            Throwable late = Promise.startOn(
                            loop,
                            () -> Promise.<Throwable>resolver()
                                    .promise()
                                    .timeout(ofMillis(3))
                                    .catchError(error -> error))
                    .join();
            assertThat(late).isInstanceOf(TimeoutException.class);
            assertThat(reports).anyMatch(IllegalStateException.class::isInstance);
        }

        /** Fails if the one report of this stall came before the task had reached the gate, as on a slow machine. */
        private static void stallOnce(EventLoop loop) {
            var gate = new CompletableFuture<Void>();
            CompletableFuture.runAsync(reports::clear, loop).join();
            loop.execute(() -> waitAtGate(gate));
            try {
                eventually(() -> assertThat(reports).anyMatch(LoopStalledException.class::isInstance));
                letPass(20);
            } finally {
                gate.complete(null);
            }
            assertThat(reports)
                    .anyMatch(
                            report -> List.of(report.getStackTrace()).toString().contains("waitAtGate"));
        }

        private static void waitAtGate(CompletableFuture<Void> gate) {
            gate.join();
        }
    }

    private static final class Recorder {
        static void record(Path file, Runnable code) throws Exception {
            try (var recording = new Recording()) {
                recording.start();
                code.run();
                recording.dump(file);
            }
        }
    }
}
