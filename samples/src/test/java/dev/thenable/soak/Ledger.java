package dev.thenable.soak;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thenable.loop.LoopStalledException;
import dev.thenable.promise.AggregateException;
import dev.thenable.promise.UnhandledRejectionException;
import java.net.SocketException;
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
    /** Tells a hang from a slow machine. Nothing that passes waits this long. Lower it to chase a hang. */
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("soak.patience", 120));

    /** Long enough that a busy machine is not taken for a stall. */
    static final Duration STALL = Duration.ofSeconds(30);

    /** Resources taken and not yet released. */
    final AtomicInteger leases = new AtomicInteger();

    final ErrorAccount errors = new ErrorAccount();

    private final Map<DoomedLoop.Fate, Map<String, LongAdder>> fates = new ConcurrentSkipListMap<>();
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

    void count(String scenario, String outcome) {
        trials.increment();
        add(outcomes, scenario, outcome);
    }

    void countFate(DoomedLoop.Fate fate, String outcome) {
        add(fates, fate, outcome);
    }

    private static <K> void add(Map<K, Map<String, LongAdder>> table, K row, String outcome) {
        table.computeIfAbsent(row, key -> new ConcurrentSkipListMap<>())
                .computeIfAbsent(outcome, key -> new LongAdder())
                .increment();
    }

    long trials() {
        return trials.sum();
    }

    /** Every loop's error handler. */
    void reported(Throwable report) {
        if (report instanceof UnhandledRejectionException
                && report.getCause() instanceof Injected failure
                && failure.wasOnItsWayForASecond()) {
            errors.excuse(failure);
            return;
        }
        errors.seen(report, "reported");
        if (isExpected(report)) {
            expectedReports.increment();
        } else {
            fault("unexpected report", report);
        }
    }

    /** The shared loop's stall threshold is fixed at a second, for which a busy machine may hold up any thread. */
    void reportedByTheSharedLoop(Throwable report) {
        if (report instanceof LoopStalledException) {
            System.out.println(report.getMessage());
        } else {
            reported(report);
        }
    }

    /** Closing tries each waiting call once more, and cancels the connection while a hang-up is on its way (E3). */
    void reportedByAClosingServer(Throwable report) {
        if (report instanceof UnhandledRejectionException
                && report.getCause() instanceof SocketException hangUp
                && "Connection reset".equals(hangUp.getMessage())) {
            expectedReports.increment();
        } else {
            reported(report);
        }
    }

    /** Only errors that the scenarios provoke, and only in a trial that can stop waiting for them. */
    private static boolean isExpected(Throwable report) {
        boolean unhandled = report instanceof UnhandledRejectionException;
        Throwable error = unhandled ? report.getCause() : report;
        if (error instanceof Injected injected) {
            return injected.trial.mayStrandAFailure();
        }
        // Closing has failed a gather, and then an any within it (C7). Unwrapped if a cancel came as that settled (E4).
        if (error instanceof AggregateException all) {
            return all.errors().stream().anyMatch(each -> each instanceof Injected own && own.trial.isDoomed())
                    && all.errors().stream().anyMatch(CancellationException.class::isInstance);
        }
        if (error instanceof NoSuchFileException missing) { // unwrapped if the opening fails after a cancel (C3)
            return missing.getFile().endsWith(FileScenarios.MISSING_UNHEARD);
        }
        return unhandled
                && error instanceof TimeoutException
                && error.getMessage().contains(Trial.TIMEOUT_UNHEARD);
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
                .contains("failed", "cancelled", "timed out", "closed");
        assertThat(fates).containsOnlyKeys(DoomedLoop.Fate.values());
    }

    @Override
    public String toString() {
        StringJoiner lines = new StringJoiner("\n");
        outcomes.forEach((scenario, counts) -> lines.add(scenario + " " + counts));
        fates.forEach((fate, counts) -> lines.add(fate + " " + counts));
        return lines.add(expectedReports + " provoked errors were reported").toString();
    }
}
