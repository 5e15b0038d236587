package dev.thenable.endurance;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.LoopStalledException;
import dev.thenable.promise.UnhandledRejectionException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** What the soak has seen: outcomes, reports, resources and the first fault. Any thread may use it. */
final class Ledger {
    /** Tells a hang from a slow machine. Nothing that passes waits this long. */
    static final Duration PATIENCE = ofMinutes(2);

    /** Resources taken and not yet released. */
    final AtomicInteger leases = new AtomicInteger();

    private final Map<String, Map<String, LongAdder>> outcomes = new ConcurrentSkipListMap<>();
    private final LongAdder trials = new LongAdder();
    private final LongAdder expectedReports = new LongAdder();
    private final AtomicReference<AssertionError> firstFault = new AtomicReference<>();

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(1))
                .atMost(PATIENCE)
                .untilAsserted(assertion);
    }

    void count(String scenario, Class<?> outcome) {
        trials.increment();
        outcomes.computeIfAbsent(scenario, key -> new ConcurrentSkipListMap<>())
                .computeIfAbsent(label(outcome), key -> new LongAdder())
                .increment();
    }

    private static String label(Class<?> outcome) {
        if (CancellationException.class.isAssignableFrom(outcome)) {
            return "cancelled";
        }
        if (outcome == TimeoutException.class) {
            return "timed out";
        }
        return outcome == Trial.Injected.class ? "failed" : "fulfilled";
    }

    long trials() {
        return trials.sum();
    }

    /** Every loop's error handler. */
    void reported(Throwable report) {
        if (isExpected(report)) {
            expectedReports.increment();
        } else if (!(report instanceof LoopStalledException)) { // that measures the machine
            fault("unexpected report", report);
        }
    }

    /** Only errors that the scenarios provoke, and whose consumer can have withdrawn (E3, E4). */
    private static boolean isExpected(Throwable report) {
        boolean unhandled = report instanceof UnhandledRejectionException;
        Throwable error = unhandled ? report.getCause() : report;
        if (error instanceof Trial.Injected injected) {
            return injected.trial.mayStrandAFailure();
        }
        if (error instanceof NoSuchFileException missing) {
            return unhandled && missing.getFile().endsWith(FileScenarios.MISSING);
        }
        return unhandled && error instanceof TimeoutException;
    }

    void fault(String what, Throwable cause) {
        firstFault.compareAndSet(null, new AssertionError(what, cause));
    }

    boolean hasFault() {
        return firstFault.get() != null;
    }

    void assertNoFault() {
        if (hasFault()) {
            throw firstFault.get();
        }
    }

    /** A soak whose work never got anywhere, or was never disturbed, would prove nothing. */
    void assertCovered(Set<String> scenarios) {
        assertThat(outcomes.keySet()).isEqualTo(scenarios);
        assertThat(outcomes).allSatisfy((scenario, counts) -> assertThat(counts).containsKey("fulfilled"));
        assertThat(outcomes.values().stream().flatMap(counts -> counts.keySet().stream()))
                .contains("failed", "cancelled", "timed out");
    }

    @Override
    public String toString() {
        StringJoiner lines = new StringJoiner("\n");
        outcomes.forEach((scenario, counts) -> lines.add(scenario + " " + counts));
        return lines.add(expectedReports + " provoked errors were reported").toString();
    }
}
