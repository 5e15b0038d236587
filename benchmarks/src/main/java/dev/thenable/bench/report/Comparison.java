package dev.thenable.bench.report;

import java.util.Locale;

/**
 * One line of the report.
 *
 * @param peer empty if there is none
 * @param target the highest ratio that meets it, or NaN if there is none
 */
record Comparison(String work, String unit, double own, String peer, double theirs, double target) {
    double ratio() {
        return own / theirs;
    }

    boolean hasTarget() {
        return !Double.isNaN(target);
    }

    boolean isMet() {
        return ratio() <= target;
    }

    String toTableRow(boolean firstOfItsWork) {
        String ours = firstOfItsWork ? work + " | " + figure(own) : " | ";
        String comparison =
                peer.isEmpty() ? " | | " : String.format(Locale.ROOT, "%s | %s | %.2f", peer, figure(theirs), ratio());
        String verdict =
                hasTarget() ? String.format(Locale.ROOT, "%.2f, %s", target, isMet() ? "met" : "**missed**") : "";
        return "| " + ours + " | " + comparison + " | " + verdict + " |\n";
    }

    private String figure(double value) {
        return String.format(Locale.ROOT, value < 100 ? "%.1f %s" : "%,.0f %s", value, unit);
    }
}
