package dev.thenable.bench.report;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * One line of the report.
 *
 * @param peer empty if there is none
 * @param target the highest ratio that meets it, or NaN if there is none
 */
record Comparison(String work, String unit, Samples own, String peer, Samples theirs, double target) {
    static final String TABLE_HEAD =
            "| Work | Thenable | Compared with | Its figure | Ratio | Spread | Target |\n|---|--:|---|--:|--:|--:|---|\n";

    private static final Map<String, String> NAMES = Map.ofEntries(
            entry("completableFuture", "CompletableFuture"),
            entry("completableFutureOnExecutor", "CompletableFuture, one-thread executor"),
            entry("guava", "Guava"),
            entry("vavr", "Vavr"),
            entry("vertx", "Vert.x"),
            entry("activej", "ActiveJ"),
            entry("kotlin", "Kotlin"),
            entry("reactor", "Reactor"),
            entry("node", "Node"),
            entry("netty", "Netty, default loop"),
            entry("nettyNio", "Netty, NIO loop"),
            entry("listeners", "hand-written listeners"),
            entry("virtualThreads", "plain virtual threads"),
            entry("recursiveTask", "RecursiveTask"),
            entry("parallelStream", "parallel stream"),
            entry("oneThread", "one thread"),
            entry("pool", "ProcessBuilder on a pool"),
            entry("bufferedReader", "BufferedReader"));

    static Comparison alone(String work, String unit, Samples own) {
        return new Comparison(work, unit, own, "", Samples.NONE, Double.NaN);
    }

    /** The lines that need no other trial. */
    static List<Comparison> withPeers(Trial trial, Scores scores) {
        List<Comparison> lines = new ArrayList<>();
        trial.ownSides.forEach((own, work) -> trial.peers.forEach((peer, target) -> lines.add(
                new Comparison(work, trial.unit, scores.values(own), nameOf(peer), scores.values(peer), target))));
        if (trial.countsBytes) {
            String work = trial.title + ", allocated";
            Samples bytes = scores.bytes(Trial.THENABLE);
            lines.add(
                    trial.peers.containsKey(Trial.INLINE)
                            ? new Comparison(work, "B", bytes, nameOf(Trial.INLINE), scores.bytes(Trial.INLINE), 1)
                            : alone(work, "B", bytes));
        }
        if (!Double.isNaN(trial.limit)) {
            lines.add(new Comparison(
                    trial.title,
                    trial.unit,
                    scores.values(Trial.THENABLE),
                    "the budget",
                    Samples.always(trial.limit),
                    1));
        }
        return lines;
    }

    static String nameOf(String peer) {
        return requireNonNull(NAMES.get(peer));
    }

    double ratio() {
        return own.over(theirs).geometricMean();
    }

    double spread() {
        return own.over(theirs).spread();
    }

    boolean hasTarget() {
        return !Double.isNaN(target);
    }

    boolean isMet() {
        return ratio() <= target;
    }

    String toTableRow(boolean firstOfItsWork) {
        String ours = firstOfItsWork ? work + " | " + figure(own) : " | ";
        String comparison = peer.isEmpty()
                ? " | | | "
                : String.format(Locale.ROOT, "%s | %s | %.2f | ±%.0f%%", peer, figure(theirs), ratio(), spread());
        String verdict =
                hasTarget() ? String.format(Locale.ROOT, "%.2f, %s", target, isMet() ? "met" : "**missed**") : "";
        return "| " + ours + " | " + comparison + " | " + verdict + " |\n";
    }

    private String figure(Samples samples) {
        double value = samples.geometricMean();
        return String.format(Locale.ROOT, value < 100 ? "%.1f %s" : "%,.0f %s", value, unit);
    }
}
