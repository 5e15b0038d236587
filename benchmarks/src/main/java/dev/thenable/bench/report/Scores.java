package dev.thenable.bench.report;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** What the sides of one trial have scored so far, round by round. */
final class Scores {
    static final String TABLE_HEAD =
            "| Work | Thenable | Compared with | Its figure | Ratio | Spread |\n|---|--:|---|--:|--:|--:|\n";

    private static final int FEWEST_ROUNDS = 3;
    private static final double WANTED_SPREAD = 10;

    private final Trial trial;
    private final Map<String, List<Double>> bySide = new HashMap<>();
    private int rounds;

    Scores(Trial trial) {
        this.trial = trial;
    }

    /** The order reverses each round, so that a slow spell of the machine does not fall on one side alone. */
    void playRound(Runner runner) throws IOException, InterruptedException {
        List<String> sides = new ArrayList<>(trial.sides());
        if (rounds++ % 2 == 1) {
            Collections.reverse(sides);
        }
        for (String side : sides) {
            bySide.computeIfAbsent(side, first -> new ArrayList<>()).add(runner.fork(trial, side));
        }
    }

    boolean needsRound() {
        return rounds < FEWEST_ROUNDS;
    }

    boolean wantsRound() {
        return rounds < Samples.MOST
                && trial.lines.stream().anyMatch(line -> ratios(line).spread() >= WANTED_SPREAD);
    }

    String tableRows() {
        return trial.lines.stream()
                .map(line -> String.format(
                        Locale.ROOT,
                        "| %s | %s | %s | %s | %.2f | ±%.0f%% |\n",
                        line.title(),
                        figure(line.own()),
                        line.peer().title,
                        figure(line.peer().side),
                        ratios(line).geometricMean(),
                        ratios(line).spread()))
                .collect(Collectors.joining());
    }

    private Samples of(String side) {
        return new Samples(bySide.getOrDefault(side, List.of()));
    }

    private Samples ratios(Trial.Line line) {
        return of(line.own()).over(of(line.peer().side));
    }

    private String figure(String side) {
        double value = of(side).geometricMean();
        if (trial.weighs) {
            return String.format(Locale.ROOT, "%,.0f B", value);
        }
        return value < 1e6
                ? String.format(Locale.ROOT, "%,.0f ns", value)
                : String.format(Locale.ROOT, "%,.0f ms", value / 1e6);
    }
}
