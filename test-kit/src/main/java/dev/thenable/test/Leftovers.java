package dev.thenable.test;

import dev.thenable.promise.UnhandledRejectionException;
import java.util.ArrayList;
import java.util.List;

/** What a test has left behind, and the failure that says so (K1). For one thread. */
final class Leftovers {
    private static final int MAX_REPORTS_SHOWN = 10;

    private final List<String> work = new ArrayList<>();
    private final List<Reports.Report> reports = new ArrayList<>();
    private String dump = "";

    void addWork(String what, String dump) {
        work.add(what);
        this.dump = dump;
    }

    void addReport(Reports.Report report) {
        reports.add(report);
    }

    /** An assertion that failed in a handler is the likely cause of the rest, so it is the failure. */
    void failIfAny() {
        for (Reports.Report report : List.copyOf(reports)) {
            if (original(report.error()) instanceof AssertionError assertion) {
                reports.removeIf(each -> original(each.error()) == assertion);
                if (any()) {
                    assertion.addSuppressed(summary());
                }
                throw assertion;
            }
        }
        if (any()) {
            throw summary();
        }
    }

    private boolean any() {
        return !work.isEmpty() || !reports.isEmpty();
    }

    private AssertionError summary() {
        List<Reports.Report> shown = reports.stream().limit(MAX_REPORTS_SHOWN).toList();
        StringBuilder text = new StringBuilder("The test left behind:");
        for (Reports.Report report : shown) {
            String kind = report.error() instanceof UnhandledRejectionException ? "an unhandled rejection" : "a report";
            text.append("\n- " + kind + " on " + report.where() + ": " + original(report.error()));
        }
        if (reports.size() > shown.size()) {
            text.append("\n- " + (reports.size() - shown.size()) + " more reports");
        }
        work.forEach(what -> text.append("\n- ").append(what));
        if (!reports.isEmpty()) {
            text.append("\nHandle each error, or take those that are expected with TestLoop.takeReports().");
        }
        if (!work.isEmpty()) {
            text.append("\nAwait or cancel the work, or advance the clock to its end.\n")
                    .append(dump);
        }
        var failure = new AssertionError(
                text.toString(), shown.isEmpty() ? null : shown.get(0).error());
        shown.stream().skip(1).forEach(report -> failure.addSuppressed(report.error()));
        return failure;
    }

    private static Throwable original(Throwable report) {
        Throwable cause = report.getCause();
        return report instanceof UnhandledRejectionException && cause != null ? cause : report;
    }
}
